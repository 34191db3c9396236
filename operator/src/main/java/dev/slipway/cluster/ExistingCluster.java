package dev.slipway.cluster;

import dev.slipway.api.Cluster;
import dev.slipway.api.Key;
import dev.slipway.api.Verdict;
import dev.slipway.target.Reach;
import dev.slipway.target.Targets;
import org.jspecify.annotations.Nullable;

/**
 * What the status of a Cluster with a {@code kubeconfigSecretName} says.
 *
 * @param kubernetesVersion the last that the API server gave
 */
record ExistingCluster(Verdict verdict, @Nullable String kubernetesVersion) {
    static ExistingCluster of(Cluster cluster, Targets targets) {
        Reach reach = targets.reach(Key.of(cluster));
        Verdict verdict = Verdict.of(cluster.getStatus().conditions())
                .filter(unused -> reach.isConnecting())
                .orElseGet(reach::verdict);
        return new ExistingCluster(
                verdict,
                reach.version() == null
                        ? cluster.getStatus().kubernetesVersion()
                        : reach.version().toString());
    }
}
