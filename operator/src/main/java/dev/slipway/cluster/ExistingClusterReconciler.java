package dev.slipway.cluster;

import dev.slipway.api.Cluster;
import dev.slipway.api.ClusterStatus;
import dev.slipway.api.Condition;
import dev.slipway.api.ReadyState;
import dev.slipway.etcd.plan.Wait;
import dev.slipway.target.ConnectionState;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Slipway only reports on a Cluster that has {@code spec.kubeconfigSecretName}. */
record ExistingClusterReconciler(ConnectionState connection) implements ClusterReconciler {
    @Override
    public Optional<Wait> reconcile(ClusterResources resources) {
        ReadyState readyState = ReadyState.of(resources.cluster().getStatus().conditions())
                .filter(unused -> connection.isConnecting())
                .orElseGet(connection::readyState);
        return Optional.of(new Wait(readyState, Wait.SETTLED));
    }

    @Override
    public void pause(ClusterResources resources) {}

    @Override
    public Optional<Duration> reconcileDeleted(ClusterResources resources) {
        return Optional.of(Wait.SETTLED);
    }

    @Override
    public ClusterStatus status(ClusterResources resources, List<Condition> conditions) {
        Cluster cluster = resources.cluster();
        String version = connection.version() == null
                ? cluster.getStatus().kubernetesVersion()
                : connection.version().toString();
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
                null,
                null);
    }
}
