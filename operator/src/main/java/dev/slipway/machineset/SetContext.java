package dev.slipway.machineset;

import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSet;
import dev.slipway.api.NodeClass;
import dev.slipway.cloud.connection.CloudConnection;
import dev.slipway.cloud.connection.Clouds;
import dev.slipway.kube.Events;
import dev.slipway.kube.Store;
import dev.slipway.nodeclass.Revision;
import dev.slipway.nodeclass.RevisionResolver;
import dev.slipway.nodeclass.RevisionStore;
import dev.slipway.target.ConnectionState;
import dev.slipway.target.HomeCluster;
import dev.slipway.target.Nodes;
import dev.slipway.target.Target;
import dev.slipway.target.Targets;
import io.fabric8.kubernetes.api.model.Node;
import java.time.InstantSource;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Everything outside a MachineSet that its controller reads or changes.
 *
 * @param nodes the Nodes of the cluster that the operator runs against
 * @param operatorNode the Node that this process runs on, if it runs in a pod
 */
public record SetContext(
        Store<MachineSet> sets,
        Store<Machine> machines,
        Store<NodeClass> classes,
        RevisionResolver revisionResolver,
        RevisionStore revisions,
        Clouds clouds,
        Nodes nodes,
        Targets targets,
        Events events,
        InstantSource clock,
        @Nullable String operatorNode) {

    /** Empty for a set of the operator's own cluster. */
    public Optional<ConnectionState> connectionState(MachineSet set) {
        return clusterOf(set).map(targets::connectionState);
    }

    static Optional<Key> clusterOf(MachineSet set) {
        return Targets.clusterOf(Key.of(set), set.getSpec().template().spec());
    }

    public Optional<CloudConnection> cloudOf(MachineSet set, Revision revision) {
        return revision.connection(clouds, set.getMetadata().getNamespace(), classOf(set))
                .map(clouds::connectionFor);
    }

    Optional<Node> nodeOf(Machine machine) {
        return Optional.ofNullable(machine.getStatus().nodeRef())
                .flatMap(node -> Targets.clusterOf(Key.of(machine), machine.getSpec())
                        .map(cluster ->
                                targets.connectionState(cluster).connected().map(Target::nodes))
                        .orElse(Optional.of(nodes))
                        .flatMap(cache -> cache.named(node.name())));
    }

    /** A Node of another cluster is not the operator's, whatever its name. */
    @Nullable
    String operatorNodeInClusterOf(Machine machine) {
        return machine.getSpec().clusterName() == null
                        || (operatorNode != null
                                && HomeCluster.nodeOf(machine, nodes).isPresent())
                ? operatorNode
                : null;
    }

    public Optional<NodeClass> classOf(MachineSet set) {
        return classes.get(Key.of(set).sibling(set.getSpec().template().spec().nodeClassName()));
    }
}
