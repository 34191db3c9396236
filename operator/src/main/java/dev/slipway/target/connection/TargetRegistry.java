package dev.slipway.target.connection;

import dev.slipway.api.Cluster;
import dev.slipway.api.Key;
import dev.slipway.api.KubernetesVersion;
import dev.slipway.api.Names;
import dev.slipway.cloud.connection.Clouds;
import dev.slipway.kube.ConfigObjects;
import dev.slipway.kube.Store;
import dev.slipway.target.ConnectionState;
import dev.slipway.target.DiscoveryOverrides;
import dev.slipway.target.Target;
import dev.slipway.target.Targets;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Connects to each Cluster that is asked about, for as long as that exists. */
public final class TargetRegistry implements Targets {
    final ConfigObjects objects;
    private final Store<Cluster> clusters;
    private final Supplier<Optional<Key>> home;
    private final Connector connector;
    private final InstantSource clock;
    private final Clouds.ExecutorFactory executors;
    private final Map<Key, ClusterConnection> connections = new ConcurrentHashMap<>();
    private final Map<Key, String> summaries = new ConcurrentHashMap<>();
    private final List<Consumer<Key>> changeListeners = new CopyOnWriteArrayList<>();
    private final List<Consumer<Target>> connectListeners = new CopyOnWriteArrayList<>();

    public TargetRegistry(
            Store<Cluster> clusters,
            Supplier<Optional<Key>> home,
            ConfigObjects objects,
            Connector connector,
            InstantSource clock,
            Clouds.ExecutorFactory executors) {
        this.clusters = clusters;
        this.home = home;
        this.objects = objects;
        this.connector = connector;
        this.clock = clock;
        this.executors = executors;
        clusters.onChange(cluster -> edited(Key.of(cluster)));
    }

    /** Starts the checks that are due. Call it several times a second. */
    public void tick() {
        connections.forEach((key, connection) -> {
            if (cluster(key).isPresent()) {
                connection.poll();
            } else if (connections.remove(key, connection)) {
                connection.close();
            }
        });
    }

    /** Ends every connection's watches. Call this only once the executors run nothing more. */
    public void disconnect() {
        connections.values().forEach(ClusterConnection::drop);
    }

    @Override
    public ConnectionState connectionState(Key key) {
        Cluster cluster = cluster(key).orElse(null);
        if (cluster == null) {
            String message = "Cluster " + key + " does not exist; create it, or correct the name";
            return ConnectionState.disconnected(ConnectionState.Phase.NOT_FOUND, message, Instant.EPOCH);
        }
        ClusterConnection connection =
                connections.computeIfAbsent(key, unused -> new ClusterConnection(key, this, clock, executors));
        connection.poll();
        ConnectionState state = connection.state();
        if (!cluster.getSpec().buildsControlPlane()) {
            return state;
        }
        // During an upgrade the newest API server may answer, but the status has the version of the oldest.
        String oldest = cluster.getStatus().kubernetesVersion();
        return new ConnectionState(
                state.phase(),
                state.target(),
                state.message(),
                state.since(),
                oldest == null ? null : KubernetesVersion.parse(oldest),
                cluster.deletionHasBegun() && !Names.isSet(cluster, Names.ORPHAN));
    }

    @Override
    public Optional<Cluster> cluster(Key key) {
        return clusters.get(key);
    }

    @Override
    public Optional<Key> home() {
        return home.get();
    }

    @Override
    public Map<Key, Target> connected() {
        Map<Key, Target> connected = new HashMap<>();
        connections.forEach(
                (key, connection) -> connection.state().connected().ifPresent(target -> connected.put(key, target)));
        return connected;
    }

    @Override
    public void recheck(Key cluster) {
        Optional.ofNullable(connections.get(cluster)).ifPresent(ClusterConnection::recheck);
    }

    @Override
    public void onChange(Consumer<Key> listener) {
        changeListeners.add(listener);
    }

    @Override
    public void onConnect(Consumer<Target> listener) {
        connectListeners.add(listener);
    }

    Connector.Session open(Kubeconfig kubeconfig, DiscoveryOverrides overrides, Executor executor) {
        Connector.Session session = connector.open(kubeconfig, overrides, executor);
        connectListeners.forEach(listener -> listener.accept(session.target()));
        return session;
    }

    void changed(Key cluster) {
        changeListeners.forEach(listener -> listener.accept(cluster));
    }

    /** Most writes to a Cluster change only parts of its status that concern none of its Machines. */
    private void edited(Key key) {
        String summary = cluster(key)
                .map(cluster -> cluster.getMetadata().getUid() + " "
                        + cluster.getMetadata().getGeneration() + " " + cluster.isMarkedForDeletion() + " "
                        + cluster.getStatus().kubernetesVersion())
                .orElse(null);
        String before = summary == null ? summaries.remove(key) : summaries.put(key, summary);
        if (summary == null || !summary.equals(before)) {
            recheck(key);
            changed(key);
        }
    }
}
