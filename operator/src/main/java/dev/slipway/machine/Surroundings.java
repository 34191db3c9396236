package dev.slipway.machine;

import dev.slipway.api.Machine;
import dev.slipway.api.NodeClass;
import dev.slipway.cloud.Clouds;
import dev.slipway.handoff.Handoffs;
import dev.slipway.kube.ConfigObjects;
import dev.slipway.kube.Events;
import dev.slipway.kube.Store;
import dev.slipway.nodeclass.Drafts;
import dev.slipway.nodeclass.Revisions;
import dev.slipway.pki.Entropy;
import dev.slipway.target.Target;
import java.time.InstantSource;

/** Everything outside a Machine that its controller reads or changes. */
public record Surroundings(
        Store<Machine> machines,
        Store<NodeClass> classes,
        Drafts drafts,
        Revisions revisions,
        Clouds clouds,
        Target target,
        Events events,
        InstantSource clock,
        Entropy entropy,
        Handoffs handoffs,
        ConfigObjects objects) {}
