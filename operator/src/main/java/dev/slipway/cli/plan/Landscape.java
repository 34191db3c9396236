package dev.slipway.cli.plan;

import dev.slipway.api.EtcdCluster;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSet;
import dev.slipway.api.NodeClass;
import java.util.List;

/** Slipway's objects in some namespaces: as they are, or as they would be. */
public record Landscape(
        List<NodeClass> classes, List<MachineSet> sets, List<Machine> machines, List<EtcdCluster> etcdClusters) {}
