package dev.slipway.cluster;

import dev.slipway.api.ClusterStatus;
import dev.slipway.api.Condition;
import dev.slipway.api.Risk;
import dev.slipway.api.Verdict;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** What differs between the pass of a Cluster that Slipway builds and that of one which exists. */
interface Care {
    Duration SETTLED = Duration.ofSeconds(10);

    record Outcome(Verdict verdict, Duration lookAgain) {}

    /** Empty after a write to a Machine. */
    Optional<Outcome> run(Household home);

    void pause(Household home);

    /** What must go on while the cluster is taken down. Returns how long to rest, or nothing after a write. */
    Optional<Duration> windDown(Household home);

    default List<Risk> risks(Household home) {
        return List.of();
    }

    ClusterStatus status(Household home, List<Condition> conditions);
}
