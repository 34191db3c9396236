package dev.slipway.target;

import dev.slipway.api.Cluster;
import dev.slipway.api.Key;
import dev.slipway.api.MachineSpec;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** The clusters that Cluster objects stand for. No method blocks. */
public interface Targets {
    /** Starts to connect when it is first asked. */
    Reach reach(Key cluster);

    Optional<Cluster> cluster(Key key);

    /** Those that are connected now. */
    Map<Key, Target> connected();

    /** Has the connection checked at once. */
    void doubt(Key cluster);

    /** Called when a cluster's {@link Reach} may have changed. */
    void onChange(Consumer<Key> listener);

    /** Called with each new connection, before it is handed out. */
    void onConnect(Consumer<Target> listener);

    /** The Cluster that a Machine's spec, or a template of one, names. Empty for the operator's own cluster. */
    static Optional<Key> named(Key owner, MachineSpec spec) {
        return Optional.ofNullable(spec.clusterName())
                .filter(unused -> spec.hasNode())
                .map(owner::sibling);
    }
}
