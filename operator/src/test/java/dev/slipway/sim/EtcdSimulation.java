package dev.slipway.sim;

import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdMember;
import dev.slipway.api.EtcdRestore;
import dev.slipway.cloud.connection.Clouds;
import dev.slipway.cluster.controlplane.ControlPlaneOnEtcd;
import dev.slipway.etcd.BackupHooks;
import dev.slipway.etcd.EtcdClusterController;
import dev.slipway.etcd.EtcdContext;
import dev.slipway.etcd.EtcdMemberController;
import dev.slipway.etcd.backup.BackupContext;
import dev.slipway.etcd.external.ExternalController;
import dev.slipway.etcd.restore.BackupsAndRestores;
import dev.slipway.etcd.restore.EtcdRestoreController;
import dev.slipway.etcd.restore.SnapshotVerifier;
import dev.slipway.handoff.HandoffSupplies;
import dev.slipway.kube.Controller;
import dev.slipway.machine.MachineContext;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.discovery.v1.EndpointSlice;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;

/** The etcd controllers' share of a {@link Simulation}. */
public final class EtcdSimulation {
    public final Table<EtcdCluster> clusters;
    public final Table<EtcdMember> members;
    public final Table<Service> services;
    public final Table<EndpointSlice> slices;
    public final Table<EtcdRestore> restores;
    public final MemoryBucket bucket;
    public final MemoryEtcd servers;

    /** That of the latest process. */
    public EtcdContext context;

    /** In place of the real one. Read at the next restart. */
    public BackupHooks backupHooks;

    /** Wraps the EtcdClusters' controller. Read at the next restart. */
    public UnaryOperator<Controller> aroundPasses = UnaryOperator.identity();

    public Duration seesMachinesLateBy = Duration.ZERO;

    private final MemoryCluster cluster;
    private final Effects effects;
    private final InstantSource clock;

    EtcdSimulation(
            MemoryCloud cloud,
            MemoryCluster cluster,
            HandoffClients handoffClients,
            Effects effects,
            InstantSource clock) {
        this.cluster = cluster;
        this.effects = effects;
        this.clock = clock;
        clusters = new Table<>(EtcdCluster.class, clock);
        members = new Table<>(EtcdMember.class, clock);
        restores = new Table<>(EtcdRestore.class, clock);
        bucket = new MemoryBucket(effects);
        services = cluster.services;
        slices = cluster.slices;
        servers = new MemoryEtcd(cloud, handoffClients, effects, clock);
    }

    BooleanSupplier connect(MachineContext shared, Clouds.ExecutorFactory executors) {
        var clusterStore = new MemoryStore<>(clusters, effects, clock);
        var memberStore = new MemoryStore<>(members, effects, clock);
        // A new process starts with a full cache.
        Instant started = clock.instant();
        var restoreStore = new MemoryStore<>(restores, effects, clock);
        var backups = new BackupContext(
                "test",
                bucket,
                cluster,
                executors.open("snapshots", 1),
                shared.events(),
                new SimpleMeterRegistry(),
                clock);
        var seeds = new SnapshotVerifier(backups);
        context = new EtcdContext(
                clusterStore,
                memberStore,
                seesMachinesLateBy.isZero()
                        ? shared.machines()
                        : new LaggingStore<>(
                                shared.machines(),
                                clock,
                                () -> clock.instant().equals(started) ? Duration.ZERO : seesMachinesLateBy),
                shared.classes(),
                cluster,
                shared.revisionResolver(),
                shared.revisions(),
                new HandoffSupplies(cluster),
                shared.handoffs()::attendedSince,
                shared.clouds(),
                (url, tls) -> new MemoryEtcdClient(servers, url, tls),
                executors,
                backupHooks == null
                        ? new BackupsAndRestores(backups, clusterStore, restoreStore, seeds, cluster -> List.of())
                        : backupHooks,
                new ControlPlaneOnEtcd(shared.entropy()),
                shared.events(),
                clock,
                shared.entropy());
        Controller clusterController =
                aroundPasses.apply(new EtcdClusterController(context, new ExternalController(context, cluster)));
        Controller restoreController = new EtcdRestoreController(
                restoreStore,
                clusterStore,
                shared.machines(),
                seeds,
                backups,
                shared.entropy(),
                shared.targets()::isHome);
        Controller memberController = new EtcdMemberController(context);
        return () -> {
            boolean worked = clusterStore.work(clusterController);
            worked |= restoreStore.work(restoreController);
            return memberStore.work(memberController) || worked;
        };
    }
}
