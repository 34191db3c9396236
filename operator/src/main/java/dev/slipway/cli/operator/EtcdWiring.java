package dev.slipway.cli.operator;

import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdMember;
import dev.slipway.api.EtcdRestore;
import dev.slipway.api.Names;
import dev.slipway.api.Risk;
import dev.slipway.cli.DefaultObjectStores;
import dev.slipway.cluster.controlplane.ControlPlaneOnEtcd;
import dev.slipway.etcd.EtcdClusterController;
import dev.slipway.etcd.EtcdContext;
import dev.slipway.etcd.EtcdMemberController;
import dev.slipway.etcd.backup.BackupContext;
import dev.slipway.etcd.client.GrpcEtcd;
import dev.slipway.etcd.external.ExternalController;
import dev.slipway.etcd.restore.BackupsAndRestores;
import dev.slipway.etcd.restore.EtcdRestoreController;
import dev.slipway.etcd.restore.SnapshotVerifier;
import dev.slipway.handoff.HandoffSupplies;
import dev.slipway.kube.ConfigObjects;
import dev.slipway.kube.Store;
import dev.slipway.machine.MachineContext;
import java.util.List;
import java.util.function.Function;

/** The etcd controllers' part of {@link Wiring}. gRPC is not loaded until a member is dialled. */
final class EtcdWiring {
    final Store<EtcdCluster> clusters;
    final Store<EtcdMember> members;
    final Store<EtcdRestore> restores;
    volatile Function<EtcdCluster, List<Risk>> objectBackupRisks = cluster -> List.of();
    private final Platform platform;

    EtcdWiring(Platform platform) {
        this.platform = platform;
        clusters = platform.watch(EtcdCluster.class, Names.ETCD_FINALIZER);
        members = platform.watch(EtcdMember.class, Names.ETCD_FINALIZER);
        restores = platform.watch(EtcdRestore.class, null);
    }

    EtcdContext run(MachineContext shared, String installation) {
        ConfigObjects objects = shared.objects();
        BackupContext backupContext = new BackupContext(
                installation,
                new DefaultObjectStores(),
                objects,
                platform.threads().executor("snapshots", 6),
                shared.events(),
                platform.meters(),
                shared.clock());
        SnapshotVerifier verifier = new SnapshotVerifier(backupContext);
        EtcdContext context = new EtcdContext(
                clusters,
                members,
                shared.machines(),
                shared.classes(),
                objects,
                shared.revisionResolver(),
                shared.revisions(),
                new HandoffSupplies(objects),
                shared.handoffs()::attendedSince,
                shared.clouds(),
                (url, tls) -> new GrpcEtcd(url, tls, platform.route()),
                platform.threads()::executor,
                new BackupsAndRestores(
                        backupContext, clusters, restores, verifier, cluster -> objectBackupRisks.apply(cluster)),
                new ControlPlaneOnEtcd(shared.entropy()),
                shared.events(),
                shared.clock(),
                shared.entropy());
        platform.run(clusters, new EtcdClusterController(context, new ExternalController(context, objects)));
        platform.run(
                restores,
                new EtcdRestoreController(
                        restores,
                        clusters,
                        shared.machines(),
                        verifier,
                        backupContext,
                        shared.entropy(),
                        shared.targets()::isHome));
        platform.run(members, new EtcdMemberController(context));
        return context;
    }
}
