package dev.slipway.cli;

import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdMember;
import dev.slipway.api.EtcdRestore;
import dev.slipway.api.Names;
import dev.slipway.cluster.ControlPlaneTenant;
import dev.slipway.etcd.EtcdClusterController;
import dev.slipway.etcd.EtcdMemberController;
import dev.slipway.etcd.EtcdSurroundings;
import dev.slipway.etcd.backup.BackupSurroundings;
import dev.slipway.etcd.client.GrpcEtcd;
import dev.slipway.etcd.external.ExternalController;
import dev.slipway.etcd.restore.BackupsAndRestores;
import dev.slipway.etcd.restore.EtcdRestoreController;
import dev.slipway.etcd.restore.Seeds;
import dev.slipway.handoff.Supplies;
import dev.slipway.kube.ApiConfigObjects;
import dev.slipway.kube.ApiNamedObjects;
import dev.slipway.kube.ConfigObjects;
import dev.slipway.kube.Controllers;
import dev.slipway.kube.SdkReconciler;
import dev.slipway.kube.Store;
import dev.slipway.machine.Surroundings;
import dev.slipway.telemetry.EtcdMetrics;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;

/** The etcd controllers' share of {@link Wiring}. gRPC is not loaded until a member is dialled. */
final class EtcdWiring {
    final Store<EtcdCluster> clusters;
    final Store<EtcdMember> members;
    private final Store<EtcdRestore> restores;

    EtcdWiring(Controllers controllers) {
        clusters = controllers.watch(EtcdCluster.class, new EtcdClusterReconciler(), Names.ETCD_FINALIZER);
        members = controllers.watch(EtcdMember.class, new EtcdMemberReconciler(), Names.ETCD_FINALIZER);
        restores = controllers.watch(EtcdRestore.class, new EtcdRestoreReconciler(), null);
    }

    void run(
            Controllers controllers,
            Surroundings shared,
            KubernetesClient client,
            String installation,
            MeterRegistry meters) {
        ConfigObjects objects = new ApiConfigObjects(client);
        BackupSurroundings shop = new BackupSurroundings(
                installation,
                new Stores(),
                objects,
                Threads.lane("snapshots", 6),
                shared.events(),
                meters,
                shared.clock());
        Seeds seeds = new Seeds(shop);
        EtcdSurroundings world = new EtcdSurroundings(
                clusters,
                members,
                shared.machines(),
                shared.classes(),
                new ApiNamedObjects(client),
                shared.drafts(),
                shared.revisions(),
                new Supplies(objects),
                shared.clouds(),
                (url, tls) -> new GrpcEtcd(url, tls),
                Threads::lane,
                new BackupsAndRestores(shop, clusters, restores, seeds),
                new ControlPlaneTenant(shared.entropy()),
                shared.events(),
                shared.clock(),
                shared.entropy());
        controllers.run(clusters, new EtcdClusterController(world, new ExternalController(world, objects)));
        controllers.run(
                restores,
                new EtcdRestoreController(restores, clusters, shared.machines(), seeds, shop, shared.entropy()));
        controllers.run(members, new EtcdMemberController(world));
    }

    /** Call once the caches are full. */
    void measure(MeterRegistry meters) {
        Threads.repeat(
                "etcd metrics", Duration.ofSeconds(2), new EtcdMetrics(meters, clusters::all, members::all)::refresh);
    }

    private static final class EtcdClusterReconciler extends SdkReconciler.Finalizing<EtcdCluster> {}

    private static final class EtcdMemberReconciler extends SdkReconciler.Finalizing<EtcdMember> {}

    private static final class EtcdRestoreReconciler extends SdkReconciler<EtcdRestore> {}
}
