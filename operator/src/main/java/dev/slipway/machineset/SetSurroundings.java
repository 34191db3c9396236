package dev.slipway.machineset;

import dev.slipway.api.Machine;
import dev.slipway.api.MachineSet;
import dev.slipway.api.NodeClass;
import dev.slipway.cloud.Clouds;
import dev.slipway.kube.Events;
import dev.slipway.kube.Store;
import dev.slipway.nodeclass.Drafts;
import dev.slipway.nodeclass.Revisions;
import dev.slipway.target.Nodes;
import java.time.InstantSource;
import org.jspecify.annotations.Nullable;

/**
 * Everything outside a MachineSet that its controller reads or changes.
 *
 * @param operatorNode the Node that this process runs on, if it runs in a pod
 */
public record SetSurroundings(
        Store<MachineSet> sets,
        Store<Machine> machines,
        Store<NodeClass> classes,
        Drafts drafts,
        Revisions revisions,
        Clouds clouds,
        Nodes nodes,
        Events events,
        InstantSource clock,
        @Nullable String operatorNode) {}
