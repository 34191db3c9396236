package dev.slipway.cli.recover;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.EtcdCluster;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSet;
import dev.slipway.api.Names;
import dev.slipway.cli.local.Progress;
import dev.slipway.cloud.Identity;
import dev.slipway.cloud.Instance;
import dev.slipway.cloud.Placement;
import dev.slipway.cluster.objects.ObjectSet;
import dev.slipway.etcd.backup.ObjectBackups;
import dev.slipway.kube.local.LocalObjects;
import dev.slipway.machineset.PoolMachineNames;
import dev.slipway.machineset.PoolMachines;
import dev.slipway.sim.Yaml;
import io.fabric8.kubernetes.api.model.Node;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CurrentWorkersTest {
    private static final Key CLUSTER = new Key("default", "main");
    private static final Instant BACKED_UP = Instant.parse("2026-03-02T12:00:00Z");

    private LocalObjects objects;
    private CurrentWorkers workers;

    @BeforeEach
    void load(@TempDir Path directory) {
        objects = new LocalObjects(directory, object -> {}, InstantSource.system());
        List.of(etcd(BACKED_UP), pool(1), machine("workers-old", "aws:///a/i-old"), controlPlane("main-new"))
                .forEach(objects::put);
        workers =
                new CurrentWorkers(new LocalCopy(objects, CLUSTER), new Progress(new PrintWriter(new StringWriter())));
    }

    @Test
    void aSnapshotThatIsLaterThanTheObjectsGivesThePoolsButNotTheControlPlane() {
        workers.takeIfNewer(restored(BACKED_UP), BACKED_UP);
        assertThat(objects.list(MachineSet.class).get(0).getSpec().replicas()).isEqualTo(9);
        assertThat(objects.list(Machine.class)).map(Names::of).containsExactlyInAnyOrder("main-new", "workers-late");
    }

    @Test
    void anEarlierSnapshotGivesNothing() {
        workers.takeIfNewer(restored(BACKED_UP.minusSeconds(1)), BACKED_UP);
        assertThat(objects.list(MachineSet.class).get(0).getSpec().replicas()).isEqualTo(1);
        assertThat(objects.list(Machine.class)).map(Names::of).containsExactlyInAnyOrder("main-new", "workers-old");
    }

    @Test
    void onlyAWorkerThatTheRestoredDataLacksAndThatCanRegisterAgainIsRebooted() {
        objects.put(machine("workers-late", "aws:///a/i-late"));
        objects.put(machine("workers-host", "hosts://default/host-1.x-1"));
        workers.rebootThoseWithoutNodes(
                List.of(Yaml.read(Node.class, "spec: {providerID: 'aws:///a/i-old'}")), BACKED_UP);
        assertThat(objects.list(Machine.class))
                .filteredOn(machine -> Names.isSet(machine, Names.REBOOT))
                .map(Names::of)
                .containsExactly("workers-late");
    }

    @Test
    void aLateInstanceGetsItsPoolsRevisionAndTheMachineThatItReplacedGoesFirst() {
        MachineSet pool = Yaml.read(MachineSet.class, """
                metadata: {name: workers, namespace: default, uid: u}
                spec: {template: {spec: {nodeClassName: general}}}
                """);
        List<String> names = IntStream.range(0, 3)
                .mapToObj(index -> PoolMachineNames.of(Key.of(pool), index))
                .toList();
        objects.put(pool);
        for (String name : names.subList(0, 2)) {
            Machine machine = machine(name, "aws:///a/" + name);
            machine.getMetadata().setAnnotations(Map.of(Names.PARENT, "MachineSet/workers", Names.REVISION, "r1"));
            objects.put(machine);
        }
        workers.adoptLateInstances(pool, List.of(instance(names.get(1)), instance(names.get(2))));
        assertThat(names)
                .map(name -> objects.get(Machine.class, CLUSTER.sibling(name)).orElseThrow())
                .allMatch(machine -> PoolMachines.revisionOf(machine).equals("r1"))
                .map(machine -> Names.isSet(machine, Names.DELETE_MACHINE))
                .containsExactly(true, false, false);
    }

    private static Instance instance(String machine) {
        var identity = new Identity("test", CLUSTER.sibling(machine), "MachineSet/workers", "l-1");
        var placement = new Placement("a", "subnet", "type", false);
        return new Instance(
                machine,
                "aws:///a/" + machine,
                machine,
                identity,
                Instance.State.RUNNING,
                null,
                placement,
                BACKED_UP,
                List.of(),
                false,
                false);
    }

    private static ObjectSet restored(Instant backedUpAt) {
        return new ObjectSet(List.of(
                etcd(backedUpAt), pool(9), machine("workers-late", "aws:///a/i-late"), controlPlane("main-old")));
    }

    private static EtcdCluster etcd(Instant backedUpAt) {
        return Yaml.read(
                EtcdCluster.class,
                "{metadata: {name: main, namespace: default, annotations: {%s: '%s'}}, spec: {}}"
                        .formatted(ObjectBackups.BACKED_UP_AT, backedUpAt));
    }

    private static MachineSet pool(int replicas) {
        return Yaml.read(
                MachineSet.class,
                "{metadata: {name: workers, namespace: default}, spec: {replicas: %d}}".formatted(replicas));
    }

    private static Machine machine(String name, String providerId) {
        return Yaml.machine(name, "providerID: '" + providerId + "'");
    }

    private static Machine controlPlane(String name) {
        Machine machine = machine(name, "aws:///a/i-" + name);
        machine.getMetadata().setAnnotations(Map.of(Names.PARENT, "EtcdCluster/main"));
        return machine;
    }
}
