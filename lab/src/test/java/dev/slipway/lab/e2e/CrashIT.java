package dev.slipway.lab.e2e;

import static dev.slipway.lab.e2e.support.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.TestMachine;
import dev.slipway.lab.fault.Fault;
import dev.slipway.lab.fault.FaultKind;
import dev.slipway.lab.fault.FaultStatus;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** SIGKILL around the launch call. */
@Isolated("ends the lab's operator")
class CrashIT extends EndToEnd {
    private static final Fault HOLD_BEFORE =
            Fault.of(FaultKind.HOLD_BEFORE).onAction("RunInstances").times(1);

    @Test
    void killedBeforeTheCallArrives() {
        TestMachine machine = killWhileLaunching();

        lab.cloud().drop();
        assertThat(machine.launched()).isEmpty();
        lab.operator().start();

        machine.awaitReady().onlyInstance();
    }

    @Test
    void killedDuringACallThatTakesEffectAfterItsSuccessorsOwn() {
        TestMachine machine = killWhileLaunching();

        lab.operator().start();
        machine.awaitReady();
        assertThat(lab.cloud().held()).hasSize(1);
        lab.cloud().release();

        throughout(Duration.ofSeconds(2), machine::onlyInstance);
    }

    @Test
    void killedFiveTimesAfterTheCloudAcceptedTheCall() {
        TestMachine machine = lab.machine();
        // Otherwise the first successor would find the instance in a listing, and call no more.
        FaultStatus lag = machine.suffer(Fault.of(FaultKind.LAG));
        machine.suffer(Fault.of(FaultKind.HOLD_AFTER).onAction("RunInstances").times(5));
        machine.create();

        for (int crash = 0; crash < 5; crash++) {
            machine.awaitHeldCall();
            lab.operator().kill();
            lab.cloud().drop();
            lab.operator().start();
        }

        assertThat(machine.awaitReady().status().instanceID())
                .isEqualTo(machine.onlyInstance().id());
        lab.cloud().clear(lag);
    }

    private TestMachine killWhileLaunching() {
        TestMachine machine = lab.machine();
        machine.suffer(HOLD_BEFORE);
        machine.create().awaitHeldCall();
        lab.operator().kill();
        return machine;
    }
}
