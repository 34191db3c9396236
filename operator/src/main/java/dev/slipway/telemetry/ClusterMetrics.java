package dev.slipway.telemetry;

import dev.slipway.api.Cluster;
import dev.slipway.api.Condition;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.function.Supplier;

/** Gauges for each Cluster, from its status. */
public final class ClusterMetrics {
    private final ObjectGauges<Cluster> gauges;

    public ClusterMetrics(MeterRegistry meters, Supplier<List<Cluster>> clusters) {
        gauges = new ObjectGauges<>(
                meters, "slipway.cluster.", clusters, cluster -> ObjectGauges.named("kubernetes_cluster", cluster));
        gauges.add(
                "ready",
                "1 while the Cluster is Ready",
                cluster -> Condition.isTrue(cluster.getStatus().conditions(), Condition.READY) ? 1 : 0);
        gauges.add(
                "api.servers",
                "API servers that are ready and behind a built cluster's endpoint",
                cluster -> cluster.getStatus().readyReplicas());
        gauges.add(
                "ca.expiry.timestamp.seconds",
                "When the certificate of a built cluster's CA expires",
                cluster -> ObjectGauges.seconds(cluster.getStatus().caExpiresAt()));
    }

    /** Call every few seconds. */
    public void refresh() {
        gauges.refresh();
    }
}
