package dev.slipway.lab.e2e;

import static dev.slipway.lab.e2e.support.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.lab.admin.InstanceSummary;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.Installation;
import dev.slipway.lab.e2e.support.SideOperator;
import dev.slipway.lab.e2e.support.TestSet;
import dev.slipway.lab.fault.Fault;
import dev.slipway.lab.fault.FaultKind;
import dev.slipway.lab.fault.FaultStatus;
import io.fabric8.kubernetes.api.model.coordination.v1.LeaseSpec;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** Two replicas under leader election, whose leader is lost while a launch of a rollout is on its way. */
@Order(1)
class FailoverIT extends EndToEnd {
    private static final String ELECTED = "--leader-election-namespace=slipway-system";

    @Test
    void aLeaderThatIsKilledOrFrozenInMidRolloutNeitherDoublesNorLeaksAnInstance() throws IOException {
        Installation installation = new Installation(lab);
        SideOperator first = installation.operator(ELECTED).start();
        SideOperator second = installation.operator(ELECTED);
        TestSet set = lab.setIn(installation.name())
                .create("{rollout: {minReadyFor: 1s}, template: {spec: {kubernetesVersion: 1.33.3}}}");
        second.start();
        set.awaitReady();

        // The instance exists, and the leader dies without hearing of it.
        FaultStatus reply = rollUntilHeld(set, "1.33.4", FaultKind.HOLD_AFTER);
        takeOver("killed", first::kill, second);
        lab.cloud().clear(reply);
        first.start();
        assertRolled(set, "1.33.4", 4);

        // The leader's request reaches the cloud only after its successor has finished the rollout.
        FaultStatus request = rollUntilHeld(set, "1.34.3", FaultKind.HOLD_BEFORE);
        takeOver("frozen", second::freeze, first);
        assertRolled(set, "1.34.3", 6);
        lab.cloud().clear(request);
        second.thaw();
        second.awaitExit();
        eventually(() -> assertThat(isHeld(set)).isFalse());
        assertRolled(set, "1.34.3", 6);

        set.delete();
        set.awaitGone();
        assertThat(set.everLaunched()).isEqualTo(6);
        assertThat(lease(installation).getHolderIdentity()).isNotEmpty();
        first.stop();
        assertThat(lease(installation).getHolderIdentity())
                .as("the holder after SIGTERM")
                .isNullOrEmpty();
    }

    private FaultStatus rollUntilHeld(TestSet set, String version, FaultKind kind) {
        FaultStatus hold = lab.inject(Fault.of(kind)
                .onAction("RunInstances")
                .onMachine(set.name() + "-*")
                .times(1));
        set.edit("template: {spec: {kubernetesVersion: %s}}".formatted(version));
        eventually(() -> assertThat(isHeld(set)).as("a launch is held").isTrue());
        return hold;
    }

    private boolean isHeld(TestSet set) {
        return lab.cloud().held().stream()
                .flatMap(call -> call.machines().stream())
                .anyMatch(machine -> machine.startsWith(set.name() + "-"));
    }

    private static void takeOver(String fate, Runnable loseLeader, SideOperator standby) {
        assertThat(standby.machinePasses()).as("passes of the standby").isZero();
        Instant lost = Instant.now();
        loseLeader.run();
        eventually(() -> assertThat(standby.machinePasses()).isPositive());
        System.out.printf(
                "Takeover from a %s leader, until a pass has ended: %.1f s%n",
                fate, Duration.between(lost, Instant.now()).toMillis() / 1000.0);
    }

    private void assertRolled(TestSet set, String version, long everLaunched) {
        set.awaitReady();
        eventually(() -> assertThat(set.machineNames()).hasSize(2));
        assertThat(set.instances().stream().map(InstanceSummary::machine))
                .containsExactlyInAnyOrderElementsOf(set.machineNames());
        assertThat(set.machineNames().stream()
                        .map(name -> lab.kube().nodes().withName(name).get()))
                .allMatch(node ->
                        node.getStatus().getNodeInfo().getKubeletVersion().equals("v" + version));
        assertThat(set.everLaunched()).isEqualTo(everLaunched);
    }

    private LeaseSpec lease(Installation installation) {
        return lab.kube()
                .leases()
                .inNamespace("slipway-system")
                .withName("slipway-" + installation.name())
                .get()
                .getSpec();
    }
}
