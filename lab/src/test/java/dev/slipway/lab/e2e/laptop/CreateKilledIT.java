package dev.slipway.lab.e2e.laptop;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.api.Machine;
import dev.slipway.api.Names;
import dev.slipway.lab.admin.InstanceDetail;
import dev.slipway.lab.e2e.support.Dev;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.RunningLab;
import dev.slipway.lab.e2e.support.TestCluster;
import dev.slipway.lab.e2e.support.Yaml;
import dev.slipway.lab.fault.Arrival;
import dev.slipway.lab.fault.Fault;
import dev.slipway.lab.fault.FaultKind;
import dev.slipway.lab.fault.FaultStatus;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** Kills {@code slipway create} as each of its steps begins and inside the long ones, all on the way to one cluster. */
@Isolated
@Tag("long")
class CreateKilledIT extends EndToEnd {
    private static final String OPERATOR = "system:serviceaccount:slipway-system:slipway";

    private Laptop laptop;
    private SelfManagedCluster cluster;

    @Test
    void endsWithOneClusterTheSameMachinesAndOneActingOperator() {
        Instant began = Instant.now();
        laptop = Laptop.behindJumpHost(lab);
        cluster = new SelfManagedCluster(
                lab, laptop, Manifests.aws(lab).controlPlane(3).workers(2));

        killAt(1);
        killAt(2);
        killWhileTheCloudHoldsItsReply("RunInstances");
        killWhen(() -> cluster.instances().stream()
                .anyMatch(instance -> consoleOf(instance).contains("event=key")));
        killWhen(() -> localLedgerHas("BOOTSTRAP"));
        killWhen(() -> localLedgerHas("ADD"));
        killWhileTheCloudHoldsItsReply("RegisterTargets");
        killAt(3);
        killWhen(() -> cluster.client()
                        .resources(CustomResourceDefinition.class)
                        .withName("clusters.slipway.dev")
                        .get()
                != null);
        killAt(4);
        killAt(5);
        killAt(6);
        Instant stopped = Instant.now();

        killWhen(() -> cluster.get() != null);
        killWhen(() -> stage().equals("HandedOver"));
        killAt(7);
        assertThat(laptop.filesWithKeys()).containsExactly(cluster.kubeconfig());
        killWhen(() -> cluster.instances().size() > 3);
        cluster.create();

        cluster.awaitReady();
        assertThat(cluster.everLaunched())
                .as("one instance for each Machine, and no other")
                .map(InstanceDetail::providerId)
                .hasSize(5)
                .containsExactlyInAnyOrderElementsOf(cluster.machines().stream()
                        .map(machine -> machine.getSpec().providerID())
                        .toList());
        assertThat(cluster.instances()).hasSize(5);
        assertOneOperatorAtATime(began, stopped);
        assertThat(laptop.filesWithKeys()).containsExactly(cluster.kubeconfig());
        assertThat(laptop.home().resolve(".local/state/slipway")).isEmptyDirectory();
        assertThat(laptop.processes()).isEmpty();
    }

    private void assertOneOperatorAtATime(Instant began, Instant stopped) {
        List<Arrival> calls = lab.cloud().arrivals().stream()
                .filter(call -> Instant.parse(call.at()).isAfter(began))
                .toList();
        Set<String> machines =
                cluster.instances().stream().map(InstanceDetail::address).collect(toSet());
        assertThat(times(calls, call -> call.source().equals(laptop.routerAddress())))
                .as("the laptop's calls to the cloud")
                .isNotEmpty()
                .allMatch(stopped::isAfter);

        List<JsonNode> writes = writesInTheAuditLogs();
        Instant copied = times(writes, "slipway:admin", "machines").stream()
                .max(Comparator.naturalOrder())
                .orElseThrow();
        assertThat(copied).isAfter(stopped.minusSeconds(1));
        // A held operator still adds its finalizers and marks the parents as held. One that acted would do these.
        List<JsonNode> acts = writes.stream()
                .filter(write ->
                        List.of("create", "delete").contains(write.path("verb").asText())
                                || write.path("requestURI").asText().matches(".*/machines/[^/]+/status.*"))
                .toList();
        assertThat(times(acts, OPERATOR, "machines"))
                .as("the operator's work on Machines")
                .isNotEmpty()
                .allMatch(copied::isBefore);
        for (String resource : List.of("etcdclusters", "etcdmembers")) {
            assertThat(times(acts, OPERATOR, resource))
                    .as("%s that the operator made or deleted", resource)
                    .isEmpty();
        }
        // Under the hold the operator only checks the classes, which takes neither of these.
        for (String action : List.of("DescribeTargetHealth", "RunInstances")) {
            assertThat(times(
                            calls,
                            call -> machines.contains(call.source())
                                    && call.action().equals(action)))
                    .as("the operator's calls to %s", action)
                    .isNotEmpty()
                    .allMatch(copied::isBefore);
        }
    }

    private List<JsonNode> writesInTheAuditLogs() {
        return cluster.machines().stream()
                .filter(machine -> !machine.getSpec().isWorker())
                .flatMap(this::auditLines)
                .<JsonNode>map(Yaml::parse)
                .toList();
    }

    private Stream<String> auditLines(Machine machine) {
        String writes = "grep -hE '\"verb\":\"(create|update|patch|delete)\".*\"apiGroup\":\"slipway.dev\"'"
                + " /var/log/kubernetes/audit*.log || true";
        return Dev.run("exec", Names.of(machine), "sh", "-c", writes).lines();
    }

    private static List<Instant> times(List<JsonNode> writes, String user, String resource) {
        return writes.stream()
                .filter(write -> write.at("/user/username").asText().equals(user)
                        && write.at("/objectRef/resource").asText().equals(resource))
                .map(write ->
                        Instant.parse(write.path("requestReceivedTimestamp").asText()))
                .toList();
    }

    private static List<Instant> times(List<Arrival> calls, Predicate<Arrival> wanted) {
        return calls.stream()
                .filter(wanted)
                .map(call -> Instant.parse(call.at()))
                .toList();
    }

    private void killAt(int step) {
        cluster.startCreate().awaitOutput("\\[" + step + "/7]").kill();
    }

    /** The call has taken effect, and the command never learns that. */
    private void killWhileTheCloudHoldsItsReply(String action) {
        FaultStatus hold =
                lab.inject(Fault.of(FaultKind.HOLD_AFTER).onAction(action).times(1));
        killWhen(() -> !lab.cloud().held().isEmpty());
        lab.cloud().drop();
        lab.cloud().clear(hold);
    }

    private void killWhen(Callable<Boolean> reached) {
        LaptopCommand create = cluster.startCreate().awaitOutput("This creates|Carrying on");
        await().pollInterval(Duration.ofMillis(50))
                .atMost(TestCluster.CHANGES)
                .ignoreExceptions()
                .until(() -> !create.isAlive() || reached.call());
        assertThat(create.isAlive())
                .as("still running after%n%s", create.output())
                .isTrue();
        create.kill();
    }

    private String consoleOf(InstanceDetail instance) {
        return lab.cloud().console(instance.machine());
    }

    private boolean localLedgerHas(String change) throws Exception {
        try (var files = Files.walk(state().resolve("objects"))) {
            return files.filter(file -> Files.isRegularFile(file))
                    .anyMatch(file -> RunningLab.read(file).contains("\\\"kind\\\":\\\"" + change));
        }
    }

    private String stage() {
        return Yaml.parse(RunningLab.read(state().resolve("checkpoint.json")))
                .path("stage")
                .asText();
    }

    private Path state() {
        return laptop.home().resolve(".local/state/slipway/%1$s/default/%1$s/current".formatted(cluster.name()));
    }
}
