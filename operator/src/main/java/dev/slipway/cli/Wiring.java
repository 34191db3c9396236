package dev.slipway.cli;

import dev.slipway.api.Cluster;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSet;
import dev.slipway.api.Names;
import dev.slipway.api.NodeClass;
import dev.slipway.cloud.Clouds;
import dev.slipway.cluster.ClusterController;
import dev.slipway.cluster.ClusterSurroundings;
import dev.slipway.cluster.HttpsApiServers;
import dev.slipway.handoff.Handoffs;
import dev.slipway.kube.ApiConfigObjects;
import dev.slipway.kube.ApiEvents;
import dev.slipway.kube.ApiHandoffLeases;
import dev.slipway.kube.ApiNamedObjects;
import dev.slipway.kube.ConfigObjects;
import dev.slipway.kube.Controllers;
import dev.slipway.kube.Events;
import dev.slipway.kube.SdkReconciler;
import dev.slipway.kube.ServerClock;
import dev.slipway.kube.Store;
import dev.slipway.kube.WatchProbe;
import dev.slipway.machine.MachineController;
import dev.slipway.machine.Orphans;
import dev.slipway.machine.Parents;
import dev.slipway.machine.StaleNodes;
import dev.slipway.machine.Surroundings;
import dev.slipway.machineset.MachineSetController;
import dev.slipway.machineset.SetSurroundings;
import dev.slipway.node.Admission;
import dev.slipway.nodeclass.Contents;
import dev.slipway.nodeclass.Drafts;
import dev.slipway.nodeclass.NodeClassController;
import dev.slipway.nodeclass.Revisions;
import dev.slipway.pki.Entropy;
import dev.slipway.target.ApiConnector;
import dev.slipway.target.ApiTarget;
import dev.slipway.target.Target;
import dev.slipway.target.TargetRegistry;
import dev.slipway.telemetry.BootMetrics;
import dev.slipway.telemetry.ClusterMetrics;
import dev.slipway.telemetry.FleetMetrics;
import dev.slipway.telemetry.RiskMetrics;
import dev.slipway.telemetry.SetMetrics;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives the controllers the real API server, clouds, threads and clock. */
final class Wiring {
    private static final Logger log = LoggerFactory.getLogger(Wiring.class);

    private final Settings settings;
    private final KubernetesClient client;
    private final WatchProbe probe;
    private final MeterRegistry meters;
    private final ServerClock clock;
    private final Events events;
    private final Controllers controllers;
    private final Store<NodeClass> classes;
    private final Store<Machine> machines;
    private final Store<MachineSet> sets;
    private final Store<Cluster> clusters;
    private final EtcdWiring etcd;
    private final ConfigObjects objects;
    private final Contents contents;
    private final TargetRegistry targets;

    Wiring(Settings settings, KubernetesClient client, WatchProbe probe, MeterRegistry meters, ServerClock clock) {
        this.settings = settings;
        this.client = client;
        this.probe = probe;
        this.meters = meters;
        this.clock = clock;
        events = new ApiEvents(client, clock);
        controllers = new Controllers(
                client,
                settings.namespaces(),
                "slipway-" + settings.installation(),
                settings.leaderElectionNamespace(),
                probe,
                meters,
                events);
        classes = controllers.watch(NodeClass.class, new NodeClassReconciler(), null);
        machines = controllers.watch(Machine.class, new MachineReconciler(), Names.MACHINE_FINALIZER);
        sets = controllers.watch(MachineSet.class, new MachineSetReconciler(), Names.MACHINE_SET);
        clusters = controllers.watch(Cluster.class, new ClusterReconciler(), Names.CLUSTER_FINALIZER);
        etcd = new EtcdWiring(controllers);
        objects = new ApiConfigObjects(client);
        contents = new Contents(objects);
        targets = new TargetRegistry(clusters, objects, new ApiConnector(clock), clock, Threads::lane);
    }

    /** Returns once every cache is full. */
    Controllers start() {
        Surroundings world = connect();
        attachControllers(world);
        machines.onChange(new BootMetrics(
                meters, machine -> targets.nodeOf(machine, world.home().nodes()), clock)::changed);
        controllers.start();
        measure();
        startChores(world);
        return controllers;
    }

    private Surroundings connect() {
        Target home = ApiTarget.connect(client, settings.overrides(), clock, probe, Threads.lane("target", 8));
        if (home.admissions().autoApproves()) {
            log.warn(Admission.AUTO_APPROVAL_WARNING);
        }
        Clouds clouds = new Clouds(
                settings.providers().create(settings.cloudRateScale(), meters),
                settings.installation(),
                clock,
                Threads::lane,
                objects::secret);
        Entropy entropy = Entropy.secure();
        return new Surroundings(
                machines,
                classes,
                new Drafts(classes, contents, home.discovery(), targets),
                new Revisions(objects, entropy),
                clouds,
                home,
                targets,
                events,
                clock,
                entropy,
                new Handoffs(home, ApiHandoffLeases.watch(client, settings.namespaces(), probe), objects),
                objects);
    }

    private void attachControllers(Surroundings world) {
        Parents parents = new Parents().add(MachineSet.class, sets).add(EtcdCluster.class, etcd.clusters);
        controllers.run(classes, new NodeClassController(classes, contents, world.clouds(), world.events(), clock));
        controllers.run(machines, new MachineController(world, parents, settings.allowAutoApprovedTokens()));
        controllers.run(sets, new MachineSetController(forSets(world)));
        controllers.run(clusters, new ClusterController(forClusters(world)));
        etcd.run(controllers, world, client, settings.installation(), meters);
    }

    private SetSurroundings forSets(Surroundings world) {
        return new SetSurroundings(
                sets,
                machines,
                classes,
                world.drafts(),
                world.revisions(),
                world.clouds(),
                world.home().nodes(),
                targets,
                world.events(),
                clock,
                settings.nodeName());
    }

    private ClusterSurroundings forClusters(Surroundings world) {
        return new ClusterSurroundings(
                clusters,
                etcd.clusters,
                etcd.members,
                sets,
                machines,
                new ApiNamedObjects(client),
                objects,
                targets,
                world.clouds(),
                new HttpsApiServers(),
                Threads::lane,
                world.events(),
                clock);
    }

    private void measure() {
        etcd.measure(meters);
        FleetMetrics.register(meters, machines::all, clock::skew);
        Threads.repeat("set metrics", Duration.ofSeconds(5), new SetMetrics(meters, sets::all)::refresh);
        Threads.repeat("cluster metrics", Duration.ofSeconds(5), new ClusterMetrics(meters, clusters::all)::refresh);
        RiskMetrics risks = new RiskMetrics(meters)
                .add(clusters::all, cluster -> cluster.getStatus().conditions())
                .add(etcd.clusters::all, cluster -> cluster.getStatus().conditions())
                .add(machines::all, machine -> machine.getStatus().conditions())
                .add(sets::all, set -> set.getStatus().conditions())
                .add(classes::all, nodeClass -> nodeClass.getStatus().conditions());
        Threads.repeat("risk metrics", Duration.ofSeconds(5), risks::refresh);
        new JvmMemoryMetrics().bindTo(meters);
    }

    private void startChores(Surroundings world) {
        Orphans orphans = new Orphans(
                world, sets, new Orphans.Policy(settings.namespaces(), settings.deleteOrphansAfter()), meters);
        Threads.repeat("inventory", Duration.ofMillis(250), world.clouds()::tick);
        Threads.repeat("clusters", Duration.ofMillis(250), targets::tick);
        Threads.repeat("stale nodes", Duration.ofSeconds(10), new StaleNodes(world)::sweep);
        Threads.repeat("orphans", Duration.ofSeconds(30), orphans::sweep);
        Threads.repeat("overdue checks", Duration.ofSeconds(10), controllers::reportOverdue);
        Threads.repeat("watch probe", Duration.ofSeconds(20), probe::round);
    }

    // Not anonymous: the SDK tells reconcilers apart by their canonical names.
    private static final class NodeClassReconciler extends SdkReconciler<NodeClass> {}

    private static final class ClusterReconciler extends SdkReconciler.Finalizing<Cluster> {}

    private static final class MachineReconciler extends SdkReconciler.Finalizing<Machine> {}

    private static final class MachineSetReconciler extends SdkReconciler.Finalizing<MachineSet> {}
}
