package dev.slipway.lab.e2e;

import static dev.slipway.lab.e2e.support.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.Installation;
import dev.slipway.lab.e2e.support.SideOperator;
import dev.slipway.lab.e2e.support.TestMachine;
import dev.slipway.lab.fault.Fault;
import dev.slipway.lab.fault.FaultKind;
import dev.slipway.lab.fault.FaultStatus;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** Two processes of one installation. */
@Order(1)
class RivalOperatorsIT extends EndToEnd {
    @Test
    void twoThatActAtOnceLeaveOneInstanceEvenWhenOneFreezesInMidLaunch() throws IOException {
        Installation installation = new Installation(lab);
        SideOperator first = installation.operator().start();
        SideOperator second = installation.operator();
        TestMachine interrupted = installation.machine();
        FaultStatus hold = interrupted.suffer(
                Fault.of(FaultKind.HOLD_BEFORE).onAction("RunInstances").times(1));
        interrupted.create().awaitHeldCall();

        first.freeze();
        second.start();
        interrupted.awaitReady();
        lab.cloud().clear(hold);
        first.thaw();
        TestMachine contested = installation.machine().create().awaitReady();

        for (TestMachine machine : List.of(interrupted, contested)) {
            machine.delete().awaitGone();
            machine.onlyInstance();
        }
        assertThat(List.of(first, second)).allMatch(operator -> operator.machinePasses() > 0);
    }

    @Test
    void underLeaderElectionOnlyOneActsAndADeposedLeaderExits() throws IOException {
        Installation installation = new Installation(lab);
        SideOperator leader = installation
                .operator("--leader-election-namespace=slipway-system")
                .start();
        SideOperator standby = installation.operator("--leader-election-namespace=slipway-system");
        TestMachine first = installation.machine().create().awaitReady();
        standby.start();

        first.delete().awaitGone();
        assertThat(leader.machinePasses()).isPositive();
        assertThat(standby.machinePasses()).isZero();

        leader.freeze();
        TestMachine second = installation.machine().create().awaitReady();
        leader.thaw();

        eventually(
                () -> assertThat(leader.isAlive()).as("the deposed leader runs").isFalse());
        second.onlyInstance();
    }
}
