package dev.slipway.lab.e2e;

import static dev.slipway.lab.e2e.support.Waits.eventually;
import static dev.slipway.lab.e2e.support.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.MachinePhase;
import dev.slipway.api.Taint;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.Installation;
import dev.slipway.lab.e2e.support.SideOperator;
import dev.slipway.lab.e2e.support.TestMachine;
import dev.slipway.lab.fault.Fault;
import dev.slipway.lab.fault.FaultKind;
import dev.slipway.lab.fault.FaultStatus;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** A Machine keeps hold of its instance until the cloud confirms the end, or the user says otherwise. */
class OwnershipIT extends EndToEnd {
    @Test
    void aTerminationThatIsAcceptedButIgnoredIsRepeated() {
        TestMachine machine = lab.readyMachine();
        FaultStatus ignored =
                machine.suffer(Fault.of(FaultKind.IGNORE_TERMINATE).times(1));

        machine.delete().awaitGone();

        assertThat(lab.cloud().hits(ignored)).isEqualTo(1);
        machine.onlyInstance();
    }

    @Test
    void anOrphanedInstanceKeepsRunningAndIsAdoptedByItsNamesake() {
        TestMachine machine = lab.readyMachine();
        String nodeUid = machine.node().getMetadata().getUid();

        machine.annotate("slipway.dev/orphan", "true");
        machine.delete().awaitReleased();
        assertThat(machine.hasLiveInstance()).isTrue();
        assertThat(machine.node().getSpec().getUnschedulable()).isNull();

        awaitAdoption(machine.create().awaitReady());
        assertThat(machine.node().getMetadata().getUid()).isEqualTo(nodeUid);
    }

    @Test
    void aStrippedLaunchRecordIsRebuiltFromTheInstancesTags() {
        TestMachine machine = lab.readyMachine();

        machine.patch("{metadata: {annotations: {slipway.dev/launch: null}}, spec: {providerID: null}}");

        awaitAdoption(machine);
        assertThat(machine.awaitReady().get().getSpec().providerID())
                .isEqualTo(machine.onlyInstance().providerId());
        machine.delete().awaitGone();
    }

    @Test
    void aPausedMachineIsNeitherLaunchedNorTerminated() {
        TestMachine machine = lab.machine().create("metadata: {annotations: {slipway.dev/paused: 'true'}}");
        machine.awaitReason("Paused", "slipway.dev/paused");
        throughout(Duration.ofSeconds(3), () -> assertThat(machine.launched()).isEmpty());
        machine.annotate("slipway.dev/paused", null);
        machine.awaitReady();

        machine.annotate("slipway.dev/paused", "true");
        machine.delete().awaitReason("Paused");
        throughout(
                Duration.ofSeconds(3),
                () -> assertThat(machine.node().getSpec().getUnschedulable()).isNull());
        assertThat(machine.hasLiveInstance()).isTrue();

        machine.annotate("slipway.dev/paused", null);
        machine.awaitGone();
        machine.onlyInstance();
    }

    @Test
    void deletingAWatchedNamespaceTerminatesItsMachinesAndLetsTheOperatorStart() throws IOException {
        Installation installation = new Installation(lab);
        SideOperator operator = installation.operator().start();
        TestMachine machine = installation.machine().create().awaitReady();
        var namespace = lab.kube().namespaces().withName(installation.name());
        operator.kill();

        namespace.delete();
        eventually(() -> assertThat(lab.kube()
                        .rbac()
                        .roleBindings()
                        .inNamespace(installation.name())
                        .list()
                        .getItems())
                .isEmpty());
        operator.start();

        machine.awaitGone();
        eventually(() -> assertThat(namespace.get()).isNull());
    }

    @Test
    void deletionNeedsNoNodeClass() {
        HasMetadata nodeClass = lab.nodeClass("");
        TestMachine machine = lab.machine().createOf(nodeClass).awaitReady();

        lab.kube().resource(nodeClass).delete();
        throughout(
                Duration.ofSeconds(2),
                () -> assertThat(machine.status().phase()).isEqualTo(MachinePhase.READY));

        machine.delete().awaitGone();
        machine.onlyInstance();
    }

    @Test
    void anotherControllersFinalizerAndTheUsersListsSurvive() {
        TestMachine machine = lab.machine().create("""
                metadata: {finalizers: [example.com/other]}
                spec: {instanceTypes: [t3.small, m6i.large], taints: [{key: build, effect: NoSchedule}]}
                """).awaitReady();
        assertThat(machine.get().getFinalizers()).containsExactly("example.com/other", "slipway.dev/machine");

        machine.delete();

        eventually(() -> assertThat(machine.get().getFinalizers()).containsExactly("example.com/other"));
        assertThat(machine.hasLiveInstance()).isFalse();
        assertThat(machine.get().getSpec().instanceTypes()).containsExactly("t3.small", "m6i.large");
        assertThat(machine.get().getSpec().taints()).extracting(Taint::key).containsExactly("build");
        machine.patch("metadata: {finalizers: null}");
    }

    /** From the log, since the operator drops Normal events while many machines move at once. */
    private void awaitAdoption(TestMachine machine) {
        String line =
                machine.name() + " Adopted: instance " + machine.onlyInstance().id();
        eventually(
                () -> assertThat(lab.operator().log().contains(line)).as(line).isTrue());
    }
}
