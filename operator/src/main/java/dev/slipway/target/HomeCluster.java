package dev.slipway.target;

import dev.slipway.api.Cluster;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSpec;
import dev.slipway.api.Names;
import dev.slipway.kube.Store;
import io.fabric8.kubernetes.api.model.Node;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Finds the built Cluster that the operator runs against: the one whose control-plane instances are Nodes of the operator's
 * own API server. That takes only two caches, and no connection to any Cluster.
 */
public final class HomeCluster {
    private static final String INDEXED = "control plane";

    private final Function<String, List<Machine>> controlPlanes;
    private final Store<Cluster> clusters;
    private final Target home;

    /** @param home the cluster that the operator runs against */
    public HomeCluster(Store<Cluster> clusters, Store<Machine> machines, Target home) {
        this.clusters = clusters;
        this.home = home;
        this.controlPlanes = machines.index(
                "home",
                machine -> machine.getSpec().roleOrDefault() == MachineSpec.Role.CONTROL_PLANE
                        ? List.of(INDEXED)
                        : List.of());
    }

    public Optional<Key> find() {
        return controlPlanes.apply(INDEXED).stream()
                .filter(machine -> nodeOf(machine, home.nodes()).isPresent())
                .flatMap(machine -> Targets.clusterOf(Key.of(machine), machine.getSpec()).stream())
                .findFirst()
                .or(() -> clusters.all().stream()
                        .filter(this::isStillHome)
                        .map(Key::of)
                        .findFirst());
    }

    /** Deleting the Nodes must not lift the protection. A status that came with a move has another cluster's endpoint. */
    private boolean isStillHome(Cluster cluster) {
        try {
            return cluster.saysHome()
                    && home.discovery()
                            .info()
                            .server()
                            .equals(cluster.getStatus().endpoint());
        } catch (InvalidInputException e) {
            return false;
        }
    }

    /** Returns the Node of the Machine's instance, if it is among these. */
    public static Optional<Node> nodeOf(Machine machine, Nodes nodes) {
        return Stream.ofNullable(machine.getSpec().providerID())
                .flatMap(providerId -> nodes.withProviderIdSuffixOf(providerId).stream())
                .filter(node -> Stream.ofNullable(Names.annotation(node, Names.NODE_MACHINE))
                        .allMatch(Names.of(machine)::equals))
                .findFirst();
    }
}
