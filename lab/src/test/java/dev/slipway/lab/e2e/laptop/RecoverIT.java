package dev.slipway.lab.e2e.laptop;

import static dev.slipway.lab.e2e.support.TestCluster.eventually;
import static dev.slipway.lab.e2e.support.Waits.throughout;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.EtcdCluster;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSet;
import dev.slipway.api.MachineSpec;
import dev.slipway.api.Names;
import dev.slipway.api.Risk;
import dev.slipway.lab.core.State;
import dev.slipway.lab.e2e.hosts.TestServer;
import dev.slipway.lab.e2e.support.Dev;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.Runbook;
import dev.slipway.lab.e2e.support.Yaml;
import dev.slipway.lab.fault.Fault;
import dev.slipway.lab.fault.FaultKind;
import dev.slipway.lab.fault.FaultStatus;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** Loses the control plane of a cluster that manages itself, and brings it back from a laptop that has only the age key. */
@Tag("long")
@Isolated
class RecoverIT extends EndToEnd {
    private static final String DONE = "manages itself again";

    private BackupKey key;
    private SelfManagedCluster cluster;

    @Test
    void theRunbookBringsBackASecretAfterEveryControlPlaneInstanceIsDestroyedAndNoPodRestarts() {
        create(Manifests.aws(lab).controlPlane(3).workers(2));
        Laptop laptop = key.giveTo(Laptop.direct(lab));
        List<Machine> workers = workers();
        workers.forEach(this::runPodOn);
        List<String> containers = containersOn(workers);
        writeSecret("kept");
        backUp();
        key.awaitObjects(laptop, cluster.machines());
        writeSecret("lost");
        List<String> old = cluster.names(MachineSpec.Role.CONTROL_PLANE);
        old.forEach(lab.cloud()::kill);

        String commands = new Runbook(
                        "runbooks/lost-control-plane.md",
                        laptop.home(),
                        Map.of("CLUSTER", cluster.name(), "BACKUPS", key.location()))
                .commands("Restore the cluster");
        String output = laptop.startShell(commands)
                .awaitOutput("type the cluster's name")
                .type(cluster.name())
                .awaitSuccess();

        assertThat(output).contains("itself", "EVERY WRITE SINCE", DONE, "condition met");
        assertThat(laptop.filesWithKeys()).containsExactlyInAnyOrder("key.txt", cluster.kubeconfig());
        laptop.remove();
        cluster.awaitReady(old);
        assertThat(secrets()).contains("kept").doesNotContain("lost");
        assertThat(cluster.everLaunched()).hasSize(3 + 2 + 3);
        // A new pod shows that each kubelet is back, and so that the old pods' statuses are not the snapshot's.
        workers.forEach(this::runPodOn);
        assertThat(containersOn(workers)).containsAll(containers);

        scaleWorkers(3);
        assertThat(cluster.names(MachineSpec.Role.WORKER))
                .containsAll(workers.stream().map(Names::of).toList());
    }

    @Test
    void aSurvivorThatIsNewerThanTheObjectsGivesItsDataAlthoughTheCommandIsKilledAgainAndAgain() {
        create(Manifests.aws(lab).controlPlane(3).workers(1));
        Laptop laptop = key.giveTo(Laptop.behindJumpHost(lab));
        key.awaitObjects(laptop, cluster.machines());
        assertRefused(recover(laptop), "etcd has a quorum");
        assertRefused(laptop.startShell("slipway " + String.join(" ", recoverArguments())), "gets no answer");
        assertThat(laptop.filesWithKeys()).containsExactly("key.txt");

        FaultStatus denied = lab.inject(Fault.of(FaultKind.ERROR)
                .onAction("PutObject")
                .withCode("AccessDenied")
                .withStatus(403));
        List<String> old = cluster.names(MachineSpec.Role.CONTROL_PLANE);
        lab.cloud().kill(old.get(0));
        cluster.awaitReady(List.of(old.get(0)));
        scaleWorkers(2);
        eventually(() -> assertThat(Risk.of(cluster.get().getStatus().conditions()))
                .extracting(Risk::type)
                .contains("ObjectBackupFailing"));
        List<String> workers = cluster.names(MachineSpec.Role.WORKER);
        List<String> replaced = cluster.names(MachineSpec.Role.CONTROL_PLANE);
        writeSecret("late");
        Instant lostAt = Instant.now();
        lab.cloud().kill(old.get(1));
        lab.cloud().stop(old.get(2));
        eventually(() -> assertThat(lab.cloud().details(old.get(2))).allMatch(each -> each.state() == State.STOPPED));
        lab.cloud().clear(denied);

        assertRefused(laptop.start(recoverArguments()).type("no"), "nothing was changed");
        recover(laptop).awaitOutput("saved .*\\n(.*\\n)*.*\\[3/7]").kill();
        recover(laptop)
                .awaitOutput("\\[4/7]")
                .awaitOutput("\\[4/7](.*\\n)*.*handoff")
                .kill();
        recover(laptop).awaitOutput("\\[5/7]").kill();
        // The restored data has the operator, which has started by itself with the old cluster's objects.
        eventually(() -> assertThat(cluster.operatorPods())
                .filteredOn(Readiness::isPodReady)
                .filteredOn(pod ->
                        Instant.parse(pod.getMetadata().getCreationTimestamp()).isAfter(lostAt))
                .isNotEmpty());
        throughout(
                Duration.ofSeconds(30), () -> assertThat(cluster.everLaunched()).hasSize(3 + 1 + 2 + 3));
        recover(laptop).awaitOutput("\\[6/7]").kill();
        assertThat(recover(laptop).awaitSuccess()).contains(DONE);

        cluster.awaitReady(replaced);
        assertThat(secrets()).contains("late");
        assertThat(cluster.names(MachineSpec.Role.WORKER)).isEqualTo(workers);
        assertThat(cluster.everLaunched()).hasSize(3 + 1 + 2 + 3);
        assertThat(cluster.instances()).hasSize(3 + 2);
        key.awaitObjects(laptop, cluster.machines());
        assertThat(laptop.filesWithKeys()).containsExactlyInAnyOrder("key.txt", cluster.kubeconfig());
    }

    @Test
    void aRunningClusterOnItsOnlyHostGoesBackToAnEarlierBackupAndThenOutlivesThatServer() {
        TestServer first = new TestServer(lab);
        TestServer second = new TestServer(lab);
        create(Manifests.hosts(lab, List.of(first)));
        Laptop laptop = key.giveTo(Laptop.direct(lab));
        key.awaitObjects(laptop, cluster.machines());
        writeSecret("good");
        String good = backUp();
        writeSecret("bad");
        List<String> old = cluster.names(MachineSpec.Role.CONTROL_PLANE);

        assertThat(recover(laptop, "--backup", good, "--even-if-running").awaitSuccess())
                .containsSubsequence("TOO FEW HOSTS", "operator is held", "saved", "is erased", DONE);
        cluster.awaitReady(old);
        assertThat(secrets()).contains("good").doesNotContain("bad");

        key.awaitObjects(laptop, cluster.machines());
        old = cluster.names(MachineSpec.Role.CONTROL_PLANE);
        first.powerOff();
        assertRefused(recover(laptop), "--give-up " + first.name());
        laptop.write("host.yaml", """
                apiVersion: slipway.dev/v1alpha1
                kind: Host
                metadata: {name: %s, labels: {site: lab}}
                spec: {address: %s, ssh: {user: admin, hostKey: "%s"}}
                """.formatted(second.name(), second.address(), second.hostKey("ed25519")));
        assertThat(recover(laptop, "--give-up", first.name(), "-f", "host.yaml").awaitSuccess())
                .contains(DONE);
        cluster.awaitReady(old);
        assertThat(secrets()).contains("good");
    }

    /** The laptop that creates the cluster is gone afterwards. */
    private void create(Manifests manifests) {
        key = BackupKey.forCluster(manifests.name());
        Laptop creator = Laptop.direct(lab);
        cluster = new SelfManagedCluster(lab, creator, manifests.cluster(key.settings()));
        cluster.create();
        creator.remove();
    }

    private LaptopCommand recover(Laptop laptop, String... flags) {
        return laptop.start(Stream.of(recoverArguments(), new String[] {"--confirm", cluster.name()}, flags)
                .flatMap(Stream::of)
                .toArray(String[]::new));
    }

    private String[] recoverArguments() {
        return new String[] {
            "recover", key.location(), "--identity", "key.txt", "--kubeconfig-out", cluster.kubeconfig()
        };
    }

    private static void assertRefused(LaptopCommand command, String why) {
        assertThat(command.awaitExit()).as(command.output()).isEqualTo(1);
        assertThat(command.output()).contains(why).doesNotContain("[2/7]");
    }

    private String backUp() {
        var etcd = cluster.client().resources(EtcdCluster.class).withName(cluster.name());
        etcd.patch(
                PatchContext.of(PatchType.JSON_MERGE),
                Yaml.parse("metadata: {annotations: {slipway.dev/backup-request: last}}")
                        .toString());
        eventually(
                () -> assertThat(etcd.get().getStatus().backup().lastRequest()).isEqualTo("last"));
        return etcd.get().getStatus().backup().lastBackupName();
    }

    private void writeSecret(String name) {
        cluster.client()
                .resource(
                        "{\"apiVersion\": \"v1\", \"kind\": \"Secret\", \"metadata\": {\"name\": \"%1$s\"}, \"stringData\": {\"word\": \"%1$s\"}}"
                                .formatted(name))
                .create();
    }

    /** By their content, which only the old encryption key gives. */
    private List<String> secrets() {
        return cluster.client().secrets().list().getItems().stream()
                .flatMap(secret -> Stream.ofNullable(secret.getData().get("word")))
                .map(word -> new String(Base64.getDecoder().decode(word), UTF_8))
                .toList();
    }

    private List<Machine> workers() {
        return cluster.machines().stream()
                .filter(machine -> machine.getSpec().isWorker())
                .toList();
    }

    private void scaleWorkers(int replicas) {
        cluster.client()
                .resources(MachineSet.class)
                .withName(cluster.name() + "-workers")
                .patch(PatchContext.of(PatchType.JSON_MERGE), "{\"spec\": {\"replicas\": %d}}".formatted(replicas));
        eventually(() -> assertThat(workers()).hasSize(replicas));
        cluster.awaitReady();
    }

    private void runPodOn(Machine worker) {
        String name = lab.name("pod");
        cluster.client()
                .resource("""
                apiVersion: v1
                kind: Pod
                metadata: {name: %s}
                spec:
                  nodeName: %s
                  containers: [{name: main, image: "lab.local/busybox:1", command: [sleep, "7200"]}]
                """.formatted(name, worker.getStatus().nodeRef().name()))
                .create();
        eventually(
                () -> assertThat(cluster.client().pods().withName(name).get()).matches(Readiness::isPodReady));
    }

    /** Each pod's container ID and restart count, for those that the machine itself says are running. */
    private List<String> containersOn(List<Machine> workers) {
        String running = workers.stream()
                .map(worker -> Dev.run("exec", Names.of(worker), "ctr", "-n", "k8s.io", "tasks", "list"))
                .collect(Collectors.joining());
        List<String> containers = cluster.client().pods().list().getItems().stream()
                .flatMap(pod -> pod.getStatus().getContainerStatuses().stream())
                .filter(status -> running.lines()
                        .anyMatch(line ->
                                line.matches(status.getContainerID().replace("containerd://", "") + " .*RUNNING.*")))
                .map(status -> status.getContainerID() + " restarts=" + status.getRestartCount())
                .toList();
        assertThat(containers).hasSizeGreaterThanOrEqualTo(workers.size());
        return containers;
    }
}
