package dev.slipway.cluster;

import dev.slipway.api.Cluster;
import dev.slipway.api.ClusterStatus;
import dev.slipway.api.Key;
import dev.slipway.kube.Controller;
import dev.slipway.kube.Store;
import dev.slipway.target.Targets;
import java.time.Duration;
import java.time.InstantSource;

/** Reports on the Clusters that name a kubeconfig. */
public final class ExistingClusterController implements Controller {
    private static final Duration SETTLED = Duration.ofMinutes(10);

    private final Store<Cluster> clusters;
    private final Targets targets;
    private final InstantSource clock;

    public ExistingClusterController(Store<Cluster> clusters, Targets targets, InstantSource clock) {
        this.clusters = clusters;
        this.targets = targets;
        this.clock = clock;
        targets.onChange(clusters::wake);
    }

    @Override
    public Duration reconcile(Key key) {
        clusters.get(key)
                .filter(cluster -> !cluster.getSpec().buildsControlPlane())
                .ifPresent(this::report);
        return SETTLED;
    }

    private void report(Cluster cluster) {
        ExistingCluster seen = ExistingCluster.of(cluster, targets);
        long generation = cluster.getMetadata().getGeneration();
        ClusterStatus status = new ClusterStatus(
                generation,
                seen.verdict().toConditions(cluster.getStatus().conditions(), generation, clock.instant()),
                seen.kubernetesVersion(),
                null,
                null,
                null,
                cluster.kubeconfigSecret().name(),
                null,
                null);
        if (!status.equals(cluster.getStatus())) {
            clusters.writeStatus(cluster, status);
        }
    }
}
