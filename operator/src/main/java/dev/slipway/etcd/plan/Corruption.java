package dev.slipway.etcd.plan;

import dev.slipway.etcd.client.EtcdClient.Alarm;
import dev.slipway.etcd.survey.Probe;
import dev.slipway.etcd.survey.Quorum;
import dev.slipway.etcd.survey.Survey;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * An alarm says that a member's data differs from the leader's, which may well be the leader's fault. So it is believed
 * only when the voters that no alarm names are a majority, and hold the same data.
 */
final class Corruption {
    private Corruption() {}

    static boolean blames(Survey survey, @Nullable String memberId) {
        return named(survey).contains(memberId) && doubt(survey).isEmpty();
    }

    /** Present when there is an alarm, and no telling whose data is right. */
    static Optional<String> doubt(Survey survey) {
        Set<String> named = named(survey);
        if (named.isEmpty()) {
            return Optional.empty();
        }
        List<String> others = survey.voters().stream()
                .filter(voter -> !named.contains(voter.id()))
                .flatMap(voter -> survey.probe(voter.id()).map(Probe::fingerprint).stream())
                .toList();
        if (others.size() >= Quorum.majority(survey.voters().size())
                && Set.copyOf(others).size() == 1) {
            return Optional.empty();
        }
        return Optional.of(survey.voters().stream()
                .map(voter -> voter.name() + (named.contains(voter.id()) ? " (alarmed)" : "") + " has "
                        + survey.probe(voter.id()).map(Probe::fingerprint).orElse("not answered"))
                .sorted()
                .collect(Collectors.joining(", ")));
    }

    private static Set<String> named(Survey survey) {
        return survey.alarms(Alarm.Kind.CORRUPT).stream()
                .map(Alarm::memberId)
                .collect(Collectors.toCollection(HashSet::new));
    }
}
