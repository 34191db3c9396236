package dev.slipway.lab.e2e;

import static dev.slipway.lab.e2e.support.Waits.eventually;
import static dev.slipway.lab.e2e.support.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.MachinePhase;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.Installation;
import dev.slipway.lab.e2e.support.SideOperator;
import dev.slipway.lab.e2e.support.TestMachine;
import dev.slipway.lab.fault.Fault;
import dev.slipway.lab.fault.FaultKind;
import dev.slipway.lab.fault.FaultStatus;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** The cloud has launched an instance, but its reads do not show it. */
@Order(0)
class LaggingReadsIT extends EndToEnd {
    private static final Duration LAG = Duration.ofSeconds(90);

    @Test
    void anInstanceThatReadsDoNotShowIsNeitherFailedNorLaunchedAgain() {
        TestMachine machine = lab.machine();
        FaultStatus lag = machine.suffer(Fault.of(FaultKind.LAG).lasting(LAG));
        machine.create();
        lab.awaitHits(lag, 1);

        throughout(LAG, () -> assertThat(machine.status().phase()).isNotEqualTo(MachinePhase.FAILED));

        machine.awaitReady().onlyInstance();
    }

    @Test
    void lostRepliesAndARestartWhileReadsLagLeaveOneInstance() throws IOException {
        Installation installation = new Installation(lab);
        SideOperator operator = installation.operator().start();
        TestMachine machine = installation.machine();
        machine.suffer(Fault.of(FaultKind.LAG).lasting(LAG));
        FaultStatus lost = machine.suffer(Fault.of(FaultKind.LOST_REPLY).onAction("RunInstances"));
        machine.create();
        lab.awaitHits(lost, 1);

        operator.kill();
        operator.start();

        eventually(LAG, () -> assertThat(machine.status().phase()).isEqualTo(MachinePhase.READY));
        assertThat(machine.status().instanceID())
                .isEqualTo(machine.onlyInstance().id());
    }

    @Test
    void aFalseNotFoundChangesNothing() {
        TestMachine machine = lab.readyMachine();

        // Once for the listing, and once for the read by ID that follows it.
        lab.awaitHits(
                machine.suffer(
                        Fault.of(FaultKind.OMIT).onAction("DescribeInstances").times(2)),
                2);

        throughout(
                Duration.ofSeconds(20),
                () -> assertThat(machine.status().phase()).isEqualTo(MachinePhase.READY));
        machine.onlyInstance();
    }

    @Test
    void aMachineDeletedWhileTheCloudDeniesItsInstanceStaysUntilThatIsTerminated() {
        TestMachine machine = lab.machine();
        FaultStatus lag = machine.suffer(Fault.of(FaultKind.LAG));
        machine.create();
        lab.awaitHits(lag, 1);

        machine.delete().awaitPhase(MachinePhase.TERMINATING);
        throughout(Duration.ofSeconds(10), () -> assertThat(machine.get()).isNotNull());
        assertThat(machine.hasLiveInstance()).isTrue();

        lab.cloud().clear(lag);
        machine.awaitGone();
        machine.onlyInstance();
    }
}
