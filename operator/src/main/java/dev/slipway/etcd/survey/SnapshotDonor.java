package dev.slipway.etcd.survey;

import dev.slipway.cloud.ObjectStore;
import dev.slipway.etcd.backup.Source;
import dev.slipway.etcd.client.EtcdClient;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Picks the member that a snapshot is taken from. */
public final class SnapshotDonor {
    private SnapshotDonor() {}

    /**
     * A follower, to spare the leader; without quorum, the voter that has applied the most. Under a corruption alarm
     * there is no telling whose data to keep.
     */
    public static @Nullable Source choose(
            Survey survey, Function<String, EtcdClient> dial, List<String> keySecretNames) {
        if (!survey.alarms(EtcdClient.Alarm.Kind.CORRUPT).isEmpty()) {
            return null;
        }
        Probe donor = follower(survey).or(() -> furthestVoter(survey)).orElse(null);
        if (donor == null) {
            return null;
        }
        EtcdClient.Status status = donor.requireStatus();
        ObjectStore.Writing snapshot = out -> {
            try (EtcdClient client = dial.apply(donor.url())) {
                client.snapshot(out);
            }
        };
        return new Source(
                status.clusterId(), status.version(), status.revision(), survey.hasQuorum(), snapshot, keySecretNames);
    }

    /** Or the leader, if no other serves. */
    private static Optional<Probe> follower(Survey survey) {
        return survey.serving()
                .min(Comparator.comparing(
                        probe -> survey.leads(probe.requireStatus().memberId())));
    }

    private static Optional<Probe> furthestVoter(Survey survey) {
        return survey.ours()
                .filter(probe -> !probe.requireStatus().learner())
                .max(Comparator.comparingLong(probe -> probe.requireStatus().appliedIndex()));
    }
}
