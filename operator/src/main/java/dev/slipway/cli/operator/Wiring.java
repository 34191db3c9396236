package dev.slipway.cli.operator;

import dev.slipway.api.Cluster;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.Host;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSet;
import dev.slipway.api.Names;
import dev.slipway.api.NodeClass;
import dev.slipway.cli.Providers;
import dev.slipway.cloud.connection.Clouds;
import dev.slipway.cluster.ClusterContext;
import dev.slipway.cluster.ClusterController;
import dev.slipway.cluster.endpoint.HttpsApiServers;
import dev.slipway.etcd.EtcdContext;
import dev.slipway.host.HostController;
import dev.slipway.kube.ConfigObjects;
import dev.slipway.kube.Gate;
import dev.slipway.kube.Store;
import dev.slipway.machine.MachineContext;
import dev.slipway.machine.MachineController;
import dev.slipway.machine.observe.Parents;
import dev.slipway.machine.sweep.StaleNodeSweeper;
import dev.slipway.machineset.MachineSetController;
import dev.slipway.machineset.SetContext;
import dev.slipway.nodeclass.ContentResolver;
import dev.slipway.nodeclass.NodeClassController;
import dev.slipway.nodeclass.RevisionResolver;
import dev.slipway.nodeclass.RevisionStore;
import dev.slipway.pki.Entropy;
import dev.slipway.target.HomeCluster;
import dev.slipway.target.Target;
import dev.slipway.target.client.ApiConnector;
import dev.slipway.target.connection.TargetRegistry;
import java.time.Duration;
import java.time.InstantSource;
import org.jspecify.annotations.Nullable;

/** Gives the controllers a {@link Platform} and the real clouds. */
public final class Wiring {
    final Store<NodeClass> classes;
    final Store<Machine> machines;
    final Store<MachineSet> sets;
    final Store<Cluster> clusters;
    final Store<Host> hosts;
    final EtcdWiring etcd;
    final TargetRegistry targets;
    final MachineContext context;
    final EtcdContext etcdContext;

    private final Platform platform;
    private final Settings settings;
    private final Threads threads;
    private final InstantSource clock;
    private final ConfigObjects objects;
    private final HostController hostController;
    private final ContentResolver contents;

    /** @param nodeName the Node that the operator's pod runs on */
    public record Settings(
            String installation,
            Providers providers,
            double cloudRateScale,
            @Nullable String nodeName,
            boolean allowAutoApprovedTokens) {}

    public Wiring(Platform platform, Settings settings) {
        this.platform = platform;
        this.settings = settings;
        threads = platform.threads();
        clock = platform.clock();
        objects = platform.objects();
        classes = platform.watch(NodeClass.class, null);
        machines = platform.watch(Machine.class, Names.MACHINE_FINALIZER);
        sets = platform.watch(MachineSet.class, Names.MACHINE_SET);
        clusters = platform.watch(Cluster.class, Names.CLUSTER_FINALIZER);
        etcd = new EtcdWiring(platform);
        hosts = platform.watch(Host.class, Names.HOST_FINALIZER);
        hostController = new HostController(
                new HostController.Context(
                        hosts, classes, machines, objects, settings.installation(), platform.events(), clock),
                Providers.logins(platform.route()),
                threads::executor);
        contents = new ContentResolver(objects);
        Target home = platform.home();
        targets = new TargetRegistry(
                clusters,
                new HomeCluster(clusters, machines, home)::find,
                objects,
                new ApiConnector(clock, platform.route()),
                clock,
                threads::executor);
        context = connect(home);
        attachControllers();
        etcdContext = etcd.run(context, settings.installation());
    }

    /** Call once the caches are full. */
    public void startBackgroundTasks() {
        Gate gate = platform.gate();
        threads.repeat("inventory", Duration.ofMillis(250), () -> {
            // An operator that has given everything away would only take interruption notices from its successor.
            if (gate.isAnyOpen()) {
                context.clouds().tick();
            }
        });
        threads.repeat("clusters", Duration.ofMillis(250), targets::tick);
        threads.repeat("stale nodes", Duration.ofSeconds(10), new StaleNodeSweeper(context, gate)::sweep);
    }

    public Clouds clouds() {
        return context.clouds();
    }

    public TargetRegistry targets() {
        return targets;
    }

    private MachineContext connect(Target home) {
        Clouds clouds = new Clouds(
                settings.providers()
                        .create(
                                settings.cloudRateScale(),
                                platform.meters(),
                                hostController.objects(),
                                platform.route()),
                settings.installation(),
                clock,
                threads::executor,
                objects::secret);
        Entropy entropy = Entropy.secure();
        RevisionStore revisions = new RevisionStore(objects, entropy);
        return new MachineContext(
                machines,
                classes,
                new RevisionResolver(classes, contents, home.discovery(), targets),
                revisions,
                clouds,
                home,
                targets,
                platform.events(),
                clock,
                entropy,
                platform.handoffs(home, machines, revisions, clouds),
                objects);
    }

    private void attachControllers() {
        Parents parents = new Parents().add(MachineSet.class, sets).add(EtcdCluster.class, etcd.clusters);
        platform.run(classes, new NodeClassController(classes, contents, context.clouds(), context.events(), clock));
        platform.run(machines, new MachineController(context, parents, settings.allowAutoApprovedTokens()));
        platform.run(sets, new MachineSetController(forSets()));
        platform.run(clusters, new ClusterController(forClusters()));
        platform.run(hosts, hostController);
    }

    private SetContext forSets() {
        return new SetContext(
                sets,
                machines,
                classes,
                context.revisionResolver(),
                context.revisions(),
                context.clouds(),
                context.home().nodes(),
                targets,
                context.events(),
                clock,
                settings.nodeName());
    }

    private ClusterContext forClusters() {
        return new ClusterContext(
                clusters,
                etcd.clusters,
                etcd.members,
                sets,
                machines,
                objects,
                targets,
                context.clouds(),
                new HttpsApiServers(platform.route()),
                threads::executor,
                context.events(),
                clock);
    }
}
