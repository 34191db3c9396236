package dev.slipway.target;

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
 * own API server. It reads only those two caches, so it needs no connection to any Cluster, and nothing is stored that a move
 * or a restore could carry to the wrong place.
 */
public final class HomeCluster {
    private static final String INDEXED = "control plane";

    private final Function<String, List<Machine>> controlPlanes;
    private final Nodes nodes;

    /** @param nodes those of the cluster that the operator runs against */
    public HomeCluster(Store<Machine> machines, Nodes nodes) {
        this.nodes = nodes;
        this.controlPlanes = machines.index(
                "home",
                machine -> machine.getSpec().roleOrDefault() == MachineSpec.Role.CONTROL_PLANE
                        ? List.of(INDEXED)
                        : List.of());
    }

    public Optional<Key> find() {
        return controlPlanes.apply(INDEXED).stream()
                .filter(machine -> nodeOf(machine, nodes).isPresent())
                .flatMap(machine -> Targets.clusterOf(Key.of(machine), machine.getSpec()).stream())
                .findFirst();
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
