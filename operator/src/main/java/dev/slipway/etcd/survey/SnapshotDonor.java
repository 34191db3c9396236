package dev.slipway.etcd.survey;

import static java.util.Objects.requireNonNull;

import dev.slipway.etcd.backup.Source;
import dev.slipway.etcd.client.EtcdClient;
import java.util.Comparator;
import java.util.List;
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
        return survey.serving()
                .min(Comparator.comparing(probe -> survey.leads(status(probe).memberId())))
                .or(() -> survey.ours()
                        .filter(probe -> !status(probe).learner())
                        .max(Comparator.comparingLong(probe -> status(probe).appliedIndex())))
                .map(probe -> new Source(
                        status(probe).clusterId(),
                        status(probe).version(),
                        status(probe).revision(),
                        survey.hasQuorum(),
                        out -> {
                            try (EtcdClient client = dial.apply(probe.url())) {
                                client.snapshot(out);
                            }
                        },
                        keySecretNames))
                .orElse(null);
    }

    private static EtcdClient.Status status(Probe probe) {
        return requireNonNull(probe.status());
    }
}
