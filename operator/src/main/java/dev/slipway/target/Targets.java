package dev.slipway.target;

import dev.slipway.api.Cluster;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSpec;
import io.fabric8.kubernetes.api.model.Node;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** The clusters that Cluster objects stand for. No method blocks. */
public interface Targets {
    /** Starts to connect the first time that it is asked about a cluster. */
    ConnectionState connectionState(Key cluster);

    Optional<Cluster> cluster(Key key);

    /** The built Cluster that the operator itself runs against, if it manages that. The caches must be full. */
    Optional<Key> home();

    default boolean isHome(Key cluster) {
        return home().filter(cluster::equals).isPresent();
    }

    /** Like {@link #clusterOf}, except that the operator's own cluster has a name too if it is {@link #home}. */
    default Optional<Key> joinedBy(Key owner, MachineSpec spec) {
        return clusterOf(owner, spec).or(() -> spec.hasNode() ? home() : Optional.empty());
    }

    Map<Key, Target> connected();

    void recheck(Key cluster);

    /** The listener is called when a cluster's {@link ConnectionState} may have changed. */
    void onChange(Consumer<Key> listener);

    /** The listener is called with each new connection, before it is handed out. */
    void onConnect(Consumer<Target> listener);

    /** A Machine's Node, from the cache of the cluster that it joins. Empty while that is not connected. */
    default Optional<Node> nodeOf(Machine machine, Nodes home) {
        var node = machine.getStatus().nodeRef();
        if (node == null) {
            return Optional.empty();
        }
        Optional<Key> cluster = clusterOf(Key.of(machine), machine.getSpec());
        Optional<Nodes> nodes = cluster.isEmpty()
                ? Optional.of(home)
                : Optional.ofNullable(connected().get(cluster.get())).map(Target::nodes);
        return nodes.flatMap(found -> found.named(node.name()));
    }

    /** The Cluster that a Machine's spec, or a template of one, names. Empty for the operator's own cluster. */
    static Optional<Key> clusterOf(Key owner, MachineSpec spec) {
        return Optional.ofNullable(spec.clusterName())
                .filter(unused -> spec.hasNode())
                .map(owner::sibling);
    }
}
