package dev.slipway.cli;

import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdMember;
import dev.slipway.api.Names;
import dev.slipway.etcd.EtcdClusterController;
import dev.slipway.etcd.EtcdMemberController;
import dev.slipway.etcd.EtcdSurroundings;
import dev.slipway.etcd.Safekeeping;
import dev.slipway.etcd.client.GrpcEtcd;
import dev.slipway.handoff.Supplies;
import dev.slipway.kube.ApiConfigObjects;
import dev.slipway.kube.ApiNamedObjects;
import dev.slipway.kube.Controllers;
import dev.slipway.kube.SdkReconciler;
import dev.slipway.kube.Store;
import dev.slipway.machine.Surroundings;
import dev.slipway.telemetry.EtcdMetrics;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;

/** The etcd controllers' share of {@link Daemon}. gRPC is not loaded until a member is dialled. */
final class EtcdWiring {
    final Store<EtcdCluster> clusters;
    private final Store<EtcdMember> members;

    EtcdWiring(Controllers controllers) {
        clusters = controllers.watch(EtcdCluster.class, new EtcdClusterReconciler(), Names.ETCD_FINALIZER);
        members = controllers.watch(EtcdMember.class, new EtcdMemberReconciler(), Names.ETCD_FINALIZER);
    }

    void run(Controllers controllers, Surroundings shared, KubernetesClient client) {
        EtcdSurroundings world = new EtcdSurroundings(
                clusters,
                members,
                shared.machines(),
                shared.classes(),
                new ApiNamedObjects(client),
                shared.drafts(),
                shared.revisions(),
                new Supplies(new ApiConfigObjects(client)),
                shared.clouds(),
                (url, tls) -> new GrpcEtcd(url, tls),
                Threads::lane,
                Safekeeping.NONE,
                shared.events(),
                shared.clock(),
                shared.entropy());
        controllers.run(clusters, new EtcdClusterController(world, key -> Duration.ofMinutes(10)));
        controllers.run(members, new EtcdMemberController(world));
    }

    /** Call once the caches are full. */
    void measure(MeterRegistry meters) {
        Threads.repeat(
                "etcd metrics", Duration.ofSeconds(2), new EtcdMetrics(meters, clusters::all, members::all)::refresh);
    }

    private static final class EtcdClusterReconciler extends SdkReconciler.Finalizing<EtcdCluster> {}

    private static final class EtcdMemberReconciler extends SdkReconciler.Finalizing<EtcdMember> {}
}
