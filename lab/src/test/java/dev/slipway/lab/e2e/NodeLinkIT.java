package dev.slipway.lab.e2e;

import static dev.slipway.lab.e2e.support.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.MachinePhase;
import dev.slipway.lab.e2e.support.Dev;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.TestMachine;
import dev.slipway.lab.fault.Fault;
import dev.slipway.lab.fault.FaultKind;
import dev.slipway.lab.fault.FaultStatus;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** From a registered Node to a Ready Machine. */
class NodeLinkIT extends EndToEnd {
    private static final String UNLINKED = "slipway.dev/unlinked";

    @Test
    void restrictedLabelsAndTaintsAreOnBeforePodsCanSchedule() {
        TestMachine machine = lab.machine();
        List<Node> versions = new CopyOnWriteArrayList<>();
        lab.afterwards(lab.kube().nodes().withName(machine.name()).inform(new ResourceEventHandler<>() {
            @Override
            public void onAdd(Node node) {
                versions.add(node);
            }

            @Override
            public void onUpdate(Node before, Node node) {
                versions.add(node);
            }

            @Override
            public void onDelete(Node node, boolean finalStateUnknown) {}
        })::close);

        machine.create(
                        "spec: {nodeLabels: {node-role.kubernetes.io/build: ''}, taints: [{key: build, effect: NoSchedule}]}")
                .awaitReady();

        eventually(() -> assertThat(versions).anyMatch(node -> !taints(node).contains(UNLINKED)));
        assertThat(taints(versions.get(0))).contains(UNLINKED);
        assertThat(versions)
                .filteredOn(node -> !taints(node).contains(UNLINKED))
                .allSatisfy(node -> {
                    assertThat(node.getMetadata().getLabels()).containsKey("node-role.kubernetes.io/build");
                    assertThat(taints(node)).contains("build");
                });
    }

    @Test
    void editsApplyInPlaceAndLeaveOthersLabelsAndTaintsAlone() {
        TestMachine machine = lab.machine()
                .create("spec: {nodeLabels: {changed: one, dropped: x}, taints: [{key: dropped, effect: NoSchedule}]}")
                .awaitReady();
        Dev.run("kubectl", "label", "node", machine.name(), "theirs=kept");
        Dev.run("kubectl", "taint", "node", machine.name(), "theirs:NoSchedule");

        machine.patch("spec: {nodeLabels: {changed: two, dropped: null}, taints: [{key: added, effect: NoSchedule}]}");

        eventually(() -> assertThat(machine.node().getMetadata().getLabels())
                .containsEntry("changed", "two")
                .containsEntry("theirs", "kept")
                .doesNotContainKey("dropped"));
        assertThat(taints(machine.node())).contains("theirs", "added").doesNotContain("dropped");
        machine.onlyInstance();
    }

    @Test
    void aStartupTaintHoldsReadinessUntilItsAgentRemovesIt() {
        TestMachine machine =
                lab.machine().create("spec: {startupTaints: [{key: example.com/agent, effect: NoSchedule}]}");
        machine.awaitReason("StartupTaints", "example.com/agent");

        Dev.run("kubectl", "taint", "node", machine.name(), "example.com/agent-");

        assertThat(taints(machine.awaitReady().node())).doesNotContain("example.com/agent");
    }

    @Test
    void aLateCniIsOnlyAWait() {
        TestMachine machine = lab.machine();
        FaultStatus late = machine.suffer(Fault.of(FaultKind.NOT_READY));
        machine.create().awaitReason("NodeNotReady", machine.name());
        assertThat(machine.status().phase()).isEqualTo(MachinePhase.BOOTING);
        assertThat(taints(machine.node())).doesNotContain(UNLINKED);

        lab.cloud().clear(late);

        machine.awaitReady().onlyInstance();
    }

    @Test
    void underACloudControllerTheNodeTakesTheInstancesNameAndWaitsToBeInitialised() {
        String uninitialized = "node.cloudprovider.kubernetes.io/uninitialized";
        TestMachine machine = lab.machine().createOf(lab.nodeClass("kubelet: {cloudProvider: External}"));
        machine.awaitReason("StartupTaints", uninitialized, "cloud controller manager");
        String instance = machine.onlyInstance().id();

        Dev.run("kubectl", "taint", "node", instance, uninitialized + "-");

        assertThat(machine.awaitReady().status().nodeRef().name()).isEqualTo(instance);
    }

    private static List<String> taints(Node node) {
        return node.getSpec().getTaints().stream().map(taint -> taint.getKey()).toList();
    }
}
