package dev.slipway.sim;

import dev.slipway.api.Cluster;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSet;
import dev.slipway.api.NodeClass;
import dev.slipway.cloud.Clouds;
import dev.slipway.cluster.ClusterController;
import dev.slipway.cluster.ClusterSurroundings;
import dev.slipway.handoff.Handoffs;
import dev.slipway.kube.Controller;
import dev.slipway.machine.MachineController;
import dev.slipway.machine.Orphans;
import dev.slipway.machine.Parents;
import dev.slipway.machine.StaleNodes;
import dev.slipway.machine.Surroundings;
import dev.slipway.machineset.MachineSetController;
import dev.slipway.machineset.SetSurroundings;
import dev.slipway.nodeclass.Contents;
import dev.slipway.nodeclass.Drafts;
import dev.slipway.nodeclass.NodeClassController;
import dev.slipway.nodeclass.Revisions;
import dev.slipway.pki.Entropy;
import dev.slipway.target.Target;
import dev.slipway.target.TargetRegistry;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.List;
import java.util.Set;

/** Puts the real controllers together for one process, as the daemon does. */
final class Wiring {

    final Surroundings surroundings;

    private final World world;
    private final Clouds.Lanes lanes;
    private final MemoryStore<Machine> machines;
    private final MemoryStore<Cluster> clusters;
    private final MemoryStore<MachineSet> sets;

    Wiring(World world, Incarnation process, Entropy entropy) {
        this.world = world;
        this.lanes = (name, threads) -> process.calls::add;
        MemoryCluster home = world.cluster;
        Clouds clouds = new Clouds(List.of(world.cloud), "test", world.clock, lanes, home::secret);
        MemoryStore<NodeClass> classes = store(world.classes);
        machines = store(world.machines);
        clusters = store(world.clusters);
        Target target = home.connect(process.calls::add);
        var targets = new TargetRegistry(clusters, home, world.remotes, world.clock, lanes);
        Contents contents = new Contents(home);
        surroundings = new Surroundings(
                machines,
                classes,
                new Drafts(classes, contents, home, targets),
                new Revisions(home, entropy),
                clouds,
                target,
                targets,
                world,
                world.clock,
                entropy,
                new Handoffs(target, world.leases, home),
                home);
        Controller classController = new NodeClassController(classes, contents, clouds, world, world.clock);
        sets = store(world.sets);
        var orphans = new Orphans(
                surroundings, sets, new Orphans.Policy(Set.of("default"), world.deleteOrphansAfter), world.meters);
        Controller machineController =
                new MachineController(surroundings, new Parents().add(MachineSet.class, sets), false);
        Controller setController = setController();
        Controller clusterController = clusterController();
        var staleNodes = new StaleNodes(surroundings);
        process.everySecond = () -> {
            clouds.tick();
            targets.tick();
            every(10, staleNodes::sweep);
            every(30, orphans::sweep);
        };
        process.workers = List.of(
                () -> classes.work(classController),
                () -> clusters.work(clusterController),
                () -> machines.work(machineController),
                () -> sets.work(setController),
                world.etcd.connect(surroundings, lanes));
    }

    private Controller setController() {
        return new MachineSetController(new SetSurroundings(
                sets,
                new LaggingStore<>(machines, world.clock, () -> world.setsSeeMachinesLateBy),
                surroundings.classes(),
                surroundings.drafts(),
                surroundings.revisions(),
                surroundings.clouds(),
                surroundings.home().nodes(),
                surroundings.targets(),
                world,
                world.clock,
                world.operatorNode));
    }

    private Controller clusterController() {
        return new ClusterController(new ClusterSurroundings(
                clusters,
                store(world.etcd.clusters),
                store(world.etcd.members),
                sets,
                machines,
                world.etcd,
                world.cluster,
                surroundings.targets(),
                surroundings.clouds(),
                world.controlPlanes,
                lanes,
                world,
                world.clock));
    }

    private <T extends HasMetadata> MemoryStore<T> store(Table<T> table) {
        return new MemoryStore<>(table, world.effects, world.clock);
    }

    private void every(int seconds, Runnable work) {
        if (world.clock.instant().getEpochSecond() % seconds == 0) {
            work.run();
        }
    }
}
