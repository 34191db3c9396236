package dev.slipway.sim;

import dev.slipway.api.Cluster;
import dev.slipway.api.Host;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSet;
import dev.slipway.api.NodeClass;
import dev.slipway.cloud.CloudProvider;
import dev.slipway.cloud.connection.Clouds;
import dev.slipway.cloud.hosts.HostsProvider;
import dev.slipway.cluster.ClusterContext;
import dev.slipway.cluster.ClusterController;
import dev.slipway.handoff.Handoffs;
import dev.slipway.host.HostController;
import dev.slipway.kube.Controller;
import dev.slipway.machine.MachineContext;
import dev.slipway.machine.MachineController;
import dev.slipway.machine.direct.DirectHandoffs;
import dev.slipway.machine.observe.Parents;
import dev.slipway.machine.sweep.LeakedInstanceSweeper;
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
import dev.slipway.target.connection.TargetRegistry;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** Puts the real controllers together for one process, as the daemon does. */
final class SimulatedWiring {

    final MachineContext context;

    private final Simulation sim;
    private final Clouds.ExecutorFactory executors;
    private final MemoryStore<Machine> machines;
    private final MemoryStore<Cluster> clusters;
    private final MemoryStore<MachineSet> sets;

    SimulatedWiring(Simulation sim, SimulatedOperator process, Entropy entropy) {
        this.sim = sim;
        this.executors = (name, threads) -> process.calls::add;
        MemoryCluster home = sim.cluster;
        MemoryStore<NodeClass> classes = store(sim.classes);
        machines = store(sim.machines);
        List<CloudProvider> providers = new ArrayList<>(List.of(sim.cloud));
        BooleanSupplier hosts = sim.servers == null ? () -> false : connectHosts(classes, providers);
        Clouds clouds = new Clouds(providers, "test", sim.clock, executors, home::secret);
        clusters = store(sim.clusters);
        Target target = home.connect(process.calls::add);
        var targets = new TargetRegistry(
                clusters, new HomeCluster(clusters, machines, target)::find, home, sim.remotes, sim.clock, executors);
        ContentResolver contents = new ContentResolver(home);
        RevisionStore revisions = new RevisionStore(home, entropy);
        DirectHandoffs direct = sim.laptopRoute == null
                ? null
                : new DirectHandoffs(machines, revisions, clouds, home, sim.laptopRoute, executors, sim.clock);
        context = new MachineContext(
                machines,
                classes,
                new RevisionResolver(classes, contents, home, targets),
                revisions,
                clouds,
                target,
                targets,
                sim,
                sim.clock,
                entropy,
                direct == null ? new Handoffs(target, sim.leases, home) : new Handoffs(direct, home),
                home);
        Controller classController = new NodeClassController(classes, contents, clouds, sim, sim.clock);
        sets = store(sim.sets);
        var orphans = new LeakedInstanceSweeper(
                context,
                sets,
                new LeakedInstanceSweeper.Policy(Set.of("default"), sim.deleteOrphansAfter),
                sim.gate,
                sim.meters);
        Controller machineController = new MachineController(context, new Parents().add(MachineSet.class, sets), false);
        Controller setController = setController();
        Controller clusterController = clusterController();
        var staleNodes = new StaleNodeSweeper(context, sim.gate);
        process.everySecond = () -> {
            clouds.tick();
            targets.tick();
            if (direct != null) {
                direct.tick();
            }
            every(10, staleNodes::sweep);
            every(30, orphans::sweep);
        };
        process.workers = List.of(
                () -> classes.work(classController),
                () -> clusters.work(clusterController),
                () -> machines.work(machineController),
                () -> sets.work(setController),
                sim.etcd.connect(context, executors),
                hosts);
    }

    private BooleanSupplier connectHosts(MemoryStore<NodeClass> classes, List<CloudProvider> providers) {
        MemoryStore<Host> hosts = store(sim.servers.hosts);
        var controller = new HostController(
                new HostController.Context(hosts, classes, machines, sim.cluster, "test", sim, sim.clock),
                sim.servers,
                executors);
        providers.add(new HostsProvider(controller.objects(), sim.servers, sim.clock));
        return () -> hosts.work(controller);
    }

    private Controller setController() {
        return new MachineSetController(new SetContext(
                sets,
                new LaggingStore<>(machines, sim.clock, () -> sim.setsSeeMachinesLateBy),
                context.classes(),
                context.revisionResolver(),
                context.revisions(),
                context.clouds(),
                context.home().nodes(),
                context.targets(),
                sim,
                sim.clock,
                sim.operatorNode));
    }

    private Controller clusterController() {
        return new ClusterController(new ClusterContext(
                clusters,
                store(sim.etcd.clusters),
                store(sim.etcd.members),
                sets,
                machines,
                sim.cluster,
                context.targets(),
                context.clouds(),
                sim.controlPlanes,
                executors,
                sim,
                sim.clock));
    }

    private <T extends HasMetadata> MemoryStore<T> store(Table<T> table) {
        return new MemoryStore<>(table, sim.effects, sim.clock);
    }

    private void every(int seconds, Runnable work) {
        if (sim.clock.instant().getEpochSecond() % seconds == 0) {
            work.run();
        }
    }
}
