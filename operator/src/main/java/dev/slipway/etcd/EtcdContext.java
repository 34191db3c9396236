package dev.slipway.etcd;

import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdMember;
import dev.slipway.api.Machine;
import dev.slipway.api.NodeClass;
import dev.slipway.cloud.connection.Clouds;
import dev.slipway.etcd.client.EtcdDialer;
import dev.slipway.etcd.machine.ColocatedControlPlane;
import dev.slipway.handoff.HandoffSupplies;
import dev.slipway.kube.ConfigObjects;
import dev.slipway.kube.Events;
import dev.slipway.kube.Store;
import dev.slipway.nodeclass.RevisionResolver;
import dev.slipway.nodeclass.RevisionStore;
import dev.slipway.pki.Entropy;
import java.time.Instant;
import java.time.InstantSource;
import java.util.function.Supplier;

/** @param attendedSince time before it counts against no machine, because the laptop was asleep or not running */
public record EtcdContext(
        Store<EtcdCluster> clusters,
        Store<EtcdMember> members,
        Store<Machine> machines,
        Store<NodeClass> classes,
        ConfigObjects objects,
        RevisionResolver revisionResolver,
        RevisionStore revisions,
        HandoffSupplies supplies,
        Supplier<Instant> attendedSince,
        Clouds clouds,
        EtcdDialer dialer,
        Clouds.ExecutorFactory executors,
        BackupHooks backupHooks,
        ColocatedControlPlane controlPlane,
        Events events,
        InstantSource clock,
        Entropy entropy) {}
