package dev.slipway.cli.operator;

import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.Problem;
import dev.slipway.cloud.connection.Clouds;
import dev.slipway.cluster.StaleObjects;
import dev.slipway.etcd.FullHomeEtcd;
import dev.slipway.handoff.Handoffs;
import dev.slipway.kube.ApiErrors;
import dev.slipway.kube.ConfigObjects;
import dev.slipway.kube.Controller;
import dev.slipway.kube.Events;
import dev.slipway.kube.Gate;
import dev.slipway.kube.HandoffLeases;
import dev.slipway.kube.Store;
import dev.slipway.kube.cache.WatchProbe;
import dev.slipway.kube.client.ApiConfigObjects;
import dev.slipway.kube.client.ApiEvents;
import dev.slipway.kube.client.ApiHandoffLeases;
import dev.slipway.kube.client.ServerClock;
import dev.slipway.kube.hold.Hold;
import dev.slipway.kube.hold.HoldGate;
import dev.slipway.kube.hold.HoldLease;
import dev.slipway.kube.hold.HoldReporter;
import dev.slipway.kube.runtime.ControllerManager;
import dev.slipway.machine.sweep.LeakedInstanceSweeper;
import dev.slipway.node.join.CsrPolicy;
import dev.slipway.nodeclass.NodeClassController;
import dev.slipway.nodeclass.RevisionStore;
import dev.slipway.route.Route;
import dev.slipway.target.Target;
import dev.slipway.target.client.ApiTarget;
import dev.slipway.telemetry.BootMetrics;
import dev.slipway.telemetry.ClusterMetrics;
import dev.slipway.telemetry.EtcdMetrics;
import dev.slipway.telemetry.HoldMetrics;
import dev.slipway.telemetry.HostMetrics;
import dev.slipway.telemetry.MachineMetrics;
import dev.slipway.telemetry.MachineSetMetrics;
import dev.slipway.telemetry.RiskMetrics;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import java.time.Duration;
import java.time.InstantSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the controllers against an API server, as {@code slipway run} does. */
final class ApiPlatform implements Platform {
    private static final Logger log = LoggerFactory.getLogger(ApiPlatform.class);

    private final OperatorSettings settings;
    private final KubernetesClient client;
    private final WatchProbe probe;
    private final MeterRegistry meters;
    private final ServerClock clock;
    private final Events events;
    private final ControllerManager controllers;
    private final HoldGate gate;
    private final Threads threads;
    private final HandoffLeases leases;

    ApiPlatform(
            OperatorSettings settings,
            KubernetesClient client,
            WatchProbe probe,
            MeterRegistry meters,
            ServerClock clock) {
        this.settings = settings;
        this.client = client;
        this.probe = probe;
        this.meters = meters;
        this.clock = clock;
        events = new ApiEvents(client, clock);
        String leaseName = "slipway-" + settings.installation();
        String leaseNamespace = settings.leaderElectionNamespace();
        controllers =
                new ControllerManager(client, settings.namespaces(), leaseName, leaseNamespace, probe, meters, events);
        gate = new HoldGate(
                settings.namespaces(),
                new HoldLease.Operator(
                        settings.installation(), leaseNamespace == null ? null : new Key(leaseNamespace, leaseName)),
                new ApiConfigObjects(client),
                controllers.leadership(),
                clock);
        threads = new Threads(gate);
        leases = ApiHandoffLeases.watch(client, settings.namespaces(), probe);
    }

    /** Returns once every cache is full. */
    ControllerManager start() {
        Wiring wiring = new Wiring(
                this,
                new Wiring.Settings(
                        settings.installation(),
                        settings.providers(),
                        settings.cloudRateScale(),
                        settings.nodeName(),
                        settings.allowAutoApprovedTokens()));
        wiring.machines.onChange(new BootMetrics(
                meters,
                machine -> wiring.targets.nodeOf(machine, wiring.context.home().nodes()),
                clock)::changed);
        StaleObjects stale = new StaleObjects(
                wiring.etcd.clusters, wiring.machines, wiring.context.home(), objects(), settings.nodeName(), clock);
        gate.alsoHold(namespace -> stale.hold());
        var objectBackups = new ObjectBackupWiring(wiring, this, settings.installation());
        controllers.start();
        objectBackups.start();
        measure(wiring);
        startBackgroundTasks(wiring);
        return controllers;
    }

    @Override
    public <T extends HasMetadata> Store<T> watch(Class<T> type, @Nullable String finalizer) {
        return controllers.watch(type, SdkReconcilers.of(type), finalizer);
    }

    @Override
    public void run(Store<?> store, Controller controller) {
        // A class's check changes nothing, and shows a command whether this operator can use the cloud.
        controllers.run(store, controller instanceof NodeClassController ? controller : gate.guard(store, controller));
    }

    @Override
    public Target home() {
        Target home = ApiTarget.connect(client, settings.overrides(), clock, probe, threads.executor("target", 8));
        if (home.bootstrapApi().autoApproves()) {
            log.warn(CsrPolicy.AUTO_APPROVAL_WARNING);
        }
        try {
            home.discovery().info();
        } catch (InvalidInputException e) {
            log.warn("Machines that need this cluster's API cannot be launched: {}", Problem.describe(e.problems()));
        } catch (KubernetesClientException e) {
            log.warn("Could not read how machines reach this cluster: {}", ApiErrors.describe(e));
        }
        return home;
    }

    @Override
    public Handoffs handoffs(Target home, Store<Machine> machines, RevisionStore revisions, Clouds clouds) {
        return new Handoffs(home, leases, objects());
    }

    @Override
    public Route route() {
        return Route.DIRECT;
    }

    @Override
    public ConfigObjects objects() {
        return new ApiConfigObjects(client);
    }

    @Override
    public Events events() {
        return events;
    }

    @Override
    public InstantSource clock() {
        return clock;
    }

    @Override
    public Gate gate() {
        return gate;
    }

    @Override
    public Threads threads() {
        return threads;
    }

    @Override
    public MeterRegistry meters() {
        return meters;
    }

    private void measure(Wiring wiring) {
        threads.repeat(
                "etcd metrics",
                Duration.ofSeconds(2),
                new EtcdMetrics(meters, wiring.etcd.clusters::all, wiring.etcd.members::all)::refresh);
        MachineMetrics.register(meters, wiring.machines::all, clock::skew);
        threads.repeat("set metrics", Duration.ofSeconds(5), new MachineSetMetrics(meters, wiring.sets::all)::refresh);
        threads.repeat(
                "cluster metrics", Duration.ofSeconds(5), new ClusterMetrics(meters, wiring.clusters::all)::refresh);
        threads.repeat("host metrics", Duration.ofSeconds(5), new HostMetrics(meters, wiring.hosts::all)::refresh);
        RiskMetrics risks = new RiskMetrics(meters)
                .add(wiring.clusters::all, cluster -> cluster.getStatus().conditions())
                .add(wiring.etcd.clusters::all, cluster -> cluster.getStatus().conditions())
                .add(wiring.machines::all, machine -> machine.getStatus().conditions())
                .add(wiring.sets::all, set -> set.getStatus().conditions())
                .add(wiring.classes::all, nodeClass -> nodeClass.getStatus().conditions());
        threads.repeat("risk metrics", Duration.ofSeconds(5), risks::refresh);
        HoldMetrics holds = new HoldMetrics(
                meters,
                settings.namespaces(),
                namespace -> gate.holdOn(namespace).map(Hold::purpose));
        threads.repeat("hold metrics", Duration.ofSeconds(5), holds::refresh);
        new JvmMemoryMetrics().bindTo(meters);
    }

    private void startBackgroundTasks(Wiring wiring) {
        LeakedInstanceSweeper orphans = new LeakedInstanceSweeper(
                wiring.context,
                wiring.sets,
                new LeakedInstanceSweeper.Policy(settings.namespaces(), settings.deleteOrphansAfter()),
                gate,
                meters);
        threads.repeat("holds", Duration.ofMillis(250), () -> gate.tick(leases::find));
        threads.repeat(
                "held objects", Duration.ofSeconds(5), new HoldReporter(gate, controllers::report, clock)::refresh);
        wiring.startBackgroundTasks();
        threads.repeat("orphans", Duration.ofSeconds(30), orphans::sweep);
        threads.repeat("full etcd", Duration.ofSeconds(20), new FullHomeEtcd(wiring.etcdContext)::check);
        threads.repeat("overdue checks", Duration.ofSeconds(10), controllers::reportOverdue);
        threads.repeat("watch probe", Duration.ofSeconds(20), probe::check);
    }
}
