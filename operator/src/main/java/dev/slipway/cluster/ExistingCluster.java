package dev.slipway.cluster;

import dev.slipway.api.Cluster;
import dev.slipway.api.ClusterStatus;
import dev.slipway.api.Condition;
import dev.slipway.api.Verdict;
import dev.slipway.target.Reach;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** One pass over a Cluster that has a {@code kubeconfigSecretName}. It is only reported on. */
record ExistingCluster(Reach reach) implements Care {
    @Override
    public Optional<Outcome> run(Household home) {
        Verdict verdict = Verdict.of(home.cluster().getStatus().conditions())
                .filter(unused -> reach.isConnecting())
                .orElseGet(reach::verdict);
        return Optional.of(new Outcome(verdict, SETTLED));
    }

    @Override
    public void pause(Household home) {}

    @Override
    public Optional<Duration> windDown(Household home) {
        return Optional.of(SETTLED);
    }

    @Override
    public ClusterStatus status(Household home, List<Condition> conditions) {
        Cluster cluster = home.cluster();
        String version = reach.version() == null
                ? cluster.getStatus().kubernetesVersion()
                : reach.version().toString();
        return new ClusterStatus(
                cluster.getMetadata().getGeneration(),
                conditions,
                version,
                null,
                null,
                null,
                null,
                null,
                cluster.kubeconfigSecret().name(),
                null,
                null);
    }
}
