package dev.slipway.etcd;

import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdMember;
import dev.slipway.api.Machine;
import dev.slipway.api.NodeClass;
import dev.slipway.cloud.Clouds;
import dev.slipway.etcd.client.EtcdDialer;
import dev.slipway.handoff.Supplies;
import dev.slipway.kube.Events;
import dev.slipway.kube.NamedObjects;
import dev.slipway.kube.Store;
import dev.slipway.nodeclass.Drafts;
import dev.slipway.nodeclass.Revisions;
import dev.slipway.pki.Entropy;
import java.time.InstantSource;

/** Everything outside an EtcdCluster that its controller reads or changes. */
public record EtcdSurroundings(
        Store<EtcdCluster> clusters,
        Store<EtcdMember> members,
        Store<Machine> machines,
        Store<NodeClass> classes,
        NamedObjects objects,
        Drafts drafts,
        Revisions revisions,
        Supplies supplies,
        Clouds clouds,
        EtcdDialer dialer,
        Clouds.Lanes lanes,
        Safekeeping safekeeping,
        Tenant tenant,
        Events events,
        InstantSource clock,
        Entropy entropy) {}
