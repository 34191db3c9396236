package dev.slipway.target;

import dev.slipway.api.Cluster;
import dev.slipway.api.Key;
import dev.slipway.api.KubernetesVersion;
import dev.slipway.kube.Store;
import dev.slipway.target.ConnectionState.Phase;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** A forecast connects to no target cluster, so this assumes that each is up, at the version that its Cluster gives. */
public record OfflineTargets(Store<Cluster> clusters) implements Targets {
    @Override
    public ConnectionState connectionState(Key key) {
        Cluster cluster = cluster(key).orElse(null);
        if (cluster == null) {
            return ConnectionState.disconnected(Phase.NOT_FOUND, "Cluster " + key + " does not exist", Instant.EPOCH);
        }
        String release = cluster.getSpec().buildsControlPlane()
                ? cluster.getSpec().kubernetesVersion()
                : cluster.getStatus().kubernetesVersion();
        KubernetesVersion version = release == null ? null : KubernetesVersion.parse(release);
        return new ConnectionState(Phase.CONNECTED, null, "", Instant.EPOCH, version, false);
    }

    @Override
    public Optional<Cluster> cluster(Key key) {
        return clusters.get(key);
    }

    @Override
    public Optional<Key> home() {
        return clusters.all().stream().filter(Cluster::saysHome).map(Key::of).findFirst();
    }

    @Override
    public Map<Key, Target> connected() {
        return Map.of();
    }

    @Override
    public void recheck(Key cluster) {}

    @Override
    public void onChange(Consumer<Key> listener) {}

    @Override
    public void onConnect(Consumer<Target> listener) {}
}
