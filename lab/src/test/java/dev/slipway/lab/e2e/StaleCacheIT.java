package dev.slipway.lab.e2e;

import static dev.slipway.lab.e2e.support.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.lab.e2e.support.AuditLog;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.Installation;
import dev.slipway.lab.e2e.support.SideOperator;
import dev.slipway.lab.e2e.support.StallingProxy;
import dev.slipway.lab.e2e.support.TestMachine;
import dev.slipway.lab.fault.Fault;
import dev.slipway.lab.fault.FaultKind;
import dev.slipway.lab.fault.FaultStatus;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** The operator's connections to the API server fall silent. */
@Order(1)
class StaleCacheIT extends EndToEnd {
    private StallingProxy proxy;
    private Installation installation;
    private SideOperator operator;

    @BeforeEach
    void startBehindAProxy() throws IOException {
        proxy = new StallingProxy(lab);
        installation = new Installation(lab);
        operator = installation.operatorBehind(proxy).start();
    }

    @Test
    void aSilentlyStalledWatchFailsTheLivenessProbe() {
        TestMachine machine = installation.machine().create().awaitReady();
        assertThat(operator.get("/healthz").status()).isEqualTo(200);
        lab.afterwards(proxy::resume);

        proxy.stall();
        machine.annotate("example.com/unseen", "1");

        eventually(() -> assertThat(operator.get("/healthz").status()).isEqualTo(503));
        assertThat(operator.get("/healthz").body()).contains("missed a change");
    }

    @Test
    void aConflictOnTheWriteAfterLaunchLeavesOneInstance() {
        TestMachine machine = installation.machine();
        FaultStatus hold = machine.suffer(Fault.of(FaultKind.HOLD_AFTER).onAction("RunInstances"));
        machine.suffer(Fault.of(FaultKind.LAG).lasting(Duration.ofSeconds(20)));
        machine.create().awaitHeldCall();
        machine.awaitReason("Launching");
        AuditLog audit = AuditLog.fromNow();
        lab.afterwards(proxy::resume);

        proxy.stall();
        machine.annotate("example.com/unseen", "1");
        lab.cloud().clear(hold);
        eventually(() -> assertThat(audit.writes())
                .anyMatch(write -> write.name().equals(machine.name()) && write.code() == 409));
        proxy.resume();

        assertThat(machine.awaitReady().status().instanceID())
                .isEqualTo(machine.onlyInstance().id());
    }
}
