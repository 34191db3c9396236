package dev.slipway.lab.e2e;

import static dev.slipway.lab.e2e.support.Waits.eventually;
import static dev.slipway.lab.e2e.support.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.lab.core.State;
import dev.slipway.lab.e2e.support.Dev;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.TestMachine;
import dev.slipway.lab.e2e.support.Workloads;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Drains whose outcome depends on what a real kubelet and the scheduler do. */
@Tag("long")
class RealDrainIT extends EndToEnd {
    private static final String EXCLUDED = "node.kubernetes.io/exclude-from-external-load-balancers";

    private TestMachine machine;
    private Workloads workloads;

    @BeforeEach
    void boot() {
        lab.assumeRealInstances();
        machine = lab.machine().create("spec: {nodeClassName: lab}").awaitReady();
        workloads = new Workloads(lab, machine);
    }

    @Test
    void replicasThatTolerateEverythingKeepServingAndACriticalPodGoesLast() {
        TestMachine other = lab.readyMachine();
        String web = lab.name("web");
        lab.create("""
                apiVersion: apps/v1
                kind: ReplicaSet
                metadata: {name: %1$s}
                spec:
                  replicas: 2
                  selector: {matchLabels: {app: %1$s}}
                  template:
                    metadata: {labels: {app: %1$s}}
                    spec:
                      terminationGracePeriodSeconds: 1
                      automountServiceAccountToken: false
                      tolerations: [{operator: Exists}]
                      topologySpreadConstraints: [{maxSkew: 9, topologyKey: kubernetes.io/os, whenUnsatisfiable: ScheduleAnyway}]
                      affinity:
                        nodeAffinity:
                          requiredDuringSchedulingIgnoredDuringExecution:
                            nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [%2$s, %3$s]}]}]
                          preferredDuringSchedulingIgnoredDuringExecution:
                            - {weight: 100, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [%2$s]}]}}
                      containers: [{name: main, image: "lab.local/busybox:1", command: [sleep, "3600"]}]
                """.formatted(web, machine.name(), other.name()));
        eventually(() -> assertThat(nodesServing(web)).containsExactly(machine.name(), machine.name()));
        workloads.budgetFor(web);
        String slow = workloads.pod("spec: {terminationGracePeriodSeconds: 15}");
        String critical = workloads.pod("spec: {priorityClassName: system-node-critical}");

        machine.delete();
        eventually(() -> {
            // These are errors of another kind, since a failed assertion would only be tried again.
            boolean criticalRuns = workloads.isRunning(critical);
            if (!criticalRuns && !pods(slow).isEmpty()) {
                throw new IllegalStateException("the critical pod was evicted before the other had stopped");
            }
            boolean alive = machine.onlyInstance().state() == State.RUNNING;
            if (nodesServing(web).stream().noneMatch(node -> alive || node.equals(other.name()))) {
                throw new IllegalStateException("no replica serves");
            }
            assertThat(machine.get()).isNull();
        });
    }

    @Test
    void aRebootDrainsFirstAndADeadKubeletOverridesNoBudget() {
        String first = workloads.pod("spec: {tolerations: [{operator: Exists}]}");
        String budget = workloads.budgetFor(first);
        machine.annotate("slipway.dev/reboot", "once");
        machine.awaitReason("DrainBlocked", first, budget);
        assertThat(machine.node().getMetadata().getLabels()).containsKey(EXCLUDED);
        assertThat(machine.onlyInstance().reboots()).isZero();

        removeBudget(budget);
        machine.awaitEvent("Rebooted", "instance");
        machine.awaitReady();
        assertThat(pods(first)).isEmpty();
        assertThat(machine.node().getSpec().getUnschedulable()).isNull();
        assertThat(machine.node().getMetadata().getLabels()).doesNotContainKey(EXCLUDED);

        String second = workloads.pod();
        budget = workloads.budgetFor(second);
        Dev.run("exec", machine.name(), "systemctl", "stop", "kubelet");
        machine.awaitReason("NodeNotReady", "stopped posting");
        machine.delete().awaitReason("DrainBlocked", second, budget);
        throughout(
                Duration.ofSeconds(5),
                () -> assertThat(machine.hasLiveInstance()).isTrue());

        removeBudget(budget);
        machine.awaitGone();
    }

    private void removeBudget(String name) {
        lab.kube().policy().v1().podDisruptionBudget().withName(name).delete();
    }

    private List<String> nodesServing(String app) {
        return pods(app).stream()
                .filter(pod -> !pod.isMarkedForDeletion() && Readiness.isPodReady(pod))
                .map(pod -> pod.getSpec().getNodeName())
                .toList();
    }

    private List<Pod> pods(String app) {
        return lab.kube().pods().withLabel("app", app).list().getItems();
    }
}
