package dev.slipway.target;

import dev.slipway.api.Cluster;
import dev.slipway.api.Key;
import dev.slipway.api.KubernetesVersion;
import dev.slipway.api.Names;
import dev.slipway.cloud.Clouds;
import dev.slipway.kube.ConfigObjects;
import dev.slipway.kube.Store;
import io.fabric8.kubernetes.api.model.Secret;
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

/** Connects to each Cluster that is asked about, for as long as that exists. */
public final class TargetRegistry implements Targets {
    private final Store<Cluster> clusters;
    private final ConfigObjects objects;
    private final Connector connector;
    private final InstantSource clock;
    private final Clouds.Lanes lanes;
    private final Map<Key, Link> links = new ConcurrentHashMap<>();
    private final Map<Key, String> summaries = new ConcurrentHashMap<>();
    private final List<Consumer<Key>> changeListeners = new CopyOnWriteArrayList<>();
    private final List<Consumer<Target>> connectListeners = new CopyOnWriteArrayList<>();

    public TargetRegistry(
            Store<Cluster> clusters,
            ConfigObjects objects,
            Connector connector,
            InstantSource clock,
            Clouds.Lanes lanes) {
        this.clusters = clusters;
        this.objects = objects;
        this.connector = connector;
        this.clock = clock;
        this.lanes = lanes;
        clusters.onChange(cluster -> edited(Key.of(cluster)));
    }

    /** Starts the checks that are due. Call it several times a second. */
    public void tick() {
        links.forEach((key, link) -> {
            if (cluster(key).isPresent()) {
                link.poll();
            } else if (links.remove(key, link)) {
                link.close();
            }
        });
    }

    @Override
    public Reach reach(Key key) {
        Cluster cluster = cluster(key).orElse(null);
        if (cluster == null) {
            return new Reach(
                    Reach.State.NOT_FOUND,
                    null,
                    "Cluster " + key + " does not exist; create it, or correct the name",
                    Instant.EPOCH,
                    null,
                    false);
        }
        Link link = links.computeIfAbsent(key, unused -> new Link(key, this, clock, lanes));
        link.poll();
        Reach reach = link.reach();
        if (!cluster.getSpec().buildsControlPlane()) {
            return reach;
        }
        // During an upgrade, the API server that happens to answer may be the newest.
        String oldest = cluster.getStatus().kubernetesVersion();
        return new Reach(
                reach.state(),
                reach.target(),
                reach.message(),
                reach.since(),
                oldest == null ? null : KubernetesVersion.parse(oldest),
                cluster.hasBegunToEnd() && !Names.isSet(cluster, Names.ORPHAN));
    }

    @Override
    public Optional<Cluster> cluster(Key key) {
        return clusters.get(key);
    }

    @Override
    public Map<Key, Target> connected() {
        Map<Key, Target> connected = new HashMap<>();
        links.forEach((key, link) -> link.reach().connected().ifPresent(target -> connected.put(key, target)));
        return connected;
    }

    @Override
    public void doubt(Key cluster) {
        Optional.ofNullable(links.get(cluster)).ifPresent(Link::doubt);
    }

    @Override
    public void onChange(Consumer<Key> listener) {
        changeListeners.add(listener);
    }

    @Override
    public void onConnect(Consumer<Target> listener) {
        connectListeners.add(listener);
    }

    Optional<Secret> secret(Key key) {
        return objects.secret(key);
    }

    Connector.Session open(Kubeconfig kubeconfig, Overrides overrides, Executor lane) {
        Connector.Session session = connector.open(kubeconfig, overrides, lane);
        connectListeners.forEach(listener -> listener.accept(session.target()));
        return session;
    }

    void changed(Key cluster) {
        changeListeners.forEach(listener -> listener.accept(cluster));
    }

    /** Most writes to a Cluster are of a status that concerns none of its Machines. */
    private void edited(Key key) {
        String summary = cluster(key)
                .map(cluster -> cluster.getMetadata().getUid() + " "
                        + cluster.getMetadata().getGeneration() + " " + cluster.isMarkedForDeletion() + " "
                        + cluster.getStatus().kubernetesVersion())
                .orElse(null);
        String before = summary == null ? summaries.remove(key) : summaries.put(key, summary);
        if (summary == null || !summary.equals(before)) {
            doubt(key);
            changed(key);
        }
    }
}
