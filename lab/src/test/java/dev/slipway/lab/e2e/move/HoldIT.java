package dev.slipway.lab.e2e.move;

import static dev.slipway.lab.e2e.support.Waits.eventually;
import static dev.slipway.lab.e2e.support.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.cli.move.Holds;
import dev.slipway.kube.hold.Hold;
import dev.slipway.lab.e2e.support.Dev;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.LeapingProxy;
import dev.slipway.lab.e2e.support.OwnCloud;
import dev.slipway.lab.e2e.support.SideOperator;
import dev.slipway.lab.e2e.support.TestMachine;
import dev.slipway.lab.e2e.support.TestSet;
import dev.slipway.lab.fault.Fault;
import dev.slipway.lab.fault.FaultKind;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class HoldIT extends EndToEnd {
    private static final String ELECTION = "--leader-election-namespace=slipway-system";

    @Test
    void aHoldWaitsForALaunchOutlastsTheLeaderAndShowsUntilItIsEndedByHand()
            throws IOException, GeneralSecurityException {
        OwnCloud cloud = new OwnCloud(lab);
        LeapingProxy time = new LeapingProxy(lab);
        SideOperator leader = cloud.operatorBehind(time, ELECTION).start();
        SideOperator standby = cloud.operatorBehind(time, ELECTION);
        Holds holds = new Holds(lab.kube(), cloud.namespace());
        TestSet pool = lab.setIn(cloud.namespace()).create("replicas: 0").awaitReady();
        standby.start();
        TestMachine launching = cloud.machine();
        launching.suffer(
                Fault.of(FaultKind.HOLD_BEFORE).onAction("RunInstances").times(1));
        launching.create().awaitHeldCall();

        Hold hold = holds.place("Test", null, "a test has begun", other -> false);
        lab.afterwards(() -> holds.release(hold));

        assertThat(holds.awaitAcknowledged(hold, Duration.ofSeconds(3))).isFalse();
        lab.cloud().release();
        assertThat(holds.awaitAcknowledged(hold, Duration.ofMinutes(1))).isTrue();
        assertThat(lab.cloud().instances()).hasSize(1);

        pool.edit("replicas: 1");
        leader.stop();
        eventually(() -> assertThat(standby.get("/metrics").body()).contains("purpose=\"Test\"} 1"));
        time.runAheadBy(Duration.ofSeconds(70));
        pool.awaitReason("Held", "a test has begun");
        throughout(Duration.ofSeconds(2), () -> assertThat(pool.machines()).isEmpty());

        Dev.run("kubectl", "-n", cloud.namespace(), "annotate", "lease", "slipway-hold", "slipway.dev/hold-");

        pool.awaitReady();
        launching.awaitReady().onlyInstance();
        assertThat(lab.cloud().instances()).hasSize(2);
    }
}
