package dev.slipway.cli.plan;

import dev.slipway.api.Cluster;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdMember;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSet;
import dev.slipway.api.Names;
import dev.slipway.api.NodeClass;
import dev.slipway.target.Targets;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.List;

/** Slipway's objects in some namespaces, either live or as the manifests would leave them. */
record SlipwayObjects(
        List<NodeClass> classes,
        List<MachineSet> sets,
        List<Machine> machines,
        List<EtcdCluster> etcdClusters,
        List<EtcdMember> etcdMembers,
        List<Cluster> clusters) {
    /** Returns the names of the parent's Machines that are not being deleted. */
    List<String> childrenOf(HasMetadata parent) {
        Key key = Key.of(parent);
        return machines.stream()
                .filter(machine -> !machine.isMarkedForDeletion()
                        && Key.of(machine).namespace().equals(key.namespace())
                        && (parent.getKind() + "/" + key.name()).equals(Names.annotation(machine, Names.PARENT)))
                .map(Names::of)
                .toList();
    }

    List<Machine> machinesOf(Cluster cluster) {
        return machines.stream()
                .filter(machine -> Targets.clusterOf(Key.of(machine), machine.getSpec())
                        .map(Key.of(cluster)::equals)
                        .orElse(cluster.saysHome() && machine.getSpec().isWorker()))
                .toList();
    }
}
