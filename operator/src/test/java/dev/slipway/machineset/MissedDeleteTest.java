package dev.slipway.machineset;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.MachinePhase;
import dev.slipway.api.Names;
import dev.slipway.cloud.Instance;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A Machine changes after it has been chosen, so that its delete is refused. */
class MissedDeleteTest {
    @Test
    void aScaleInDuringARolloutTakesOnlyTheMarkedMachines() {
        Fleet fleet = Fleet.settled("replicas: 6, rollout: {maxSurge: 3, minReadyFor: 5s}");
        fleet.useImage("ami-0c0ffee0");
        fleet.world.runUntil(
                () -> fleet.world.cloud.vms.size() == 7 && fleet.ready().size() == 7);
        fleet.world.kubelets.boots = vm -> false;
        fleet.minutes(1);
        List<String> before = fleet.names();
        assertThat(before).hasSize(9);
        List<String> marked = before.subList(0, 2);

        marked.forEach(name -> fleet.annotateMachine(name, Names.DELETE_MACHINE, "'yes'"));
        fleet.edit("replicas: 4");
        editJustBeforeTheDelete(fleet, marked.get(0));
        fleet.minutes(1);

        assertThat(fleet.names()).isEqualTo(before.subList(2, 9));
        assertThat(fleet.status().observedReplicas()).isEqualTo(4);
    }

    @Test
    void aLostCanaryCountsOnce() {
        Fleet fleet = Fleet.settled("replicas: 1");
        fleet.useImage("ami-0c0ffee0");
        for (int loss = 1; loss <= Setbacks.LOSSES_BY_CHANCE; loss++) {
            int launched = loss + 1;
            fleet.world.runUntil(() -> fleet.world.cloud.vms.size() == launched);
            String canary = fleet.world.cloud.vms.get(loss).machine();
            fleet.world.runUntil(canary, MachinePhase.READY);
            editJustBeforeTheDelete(fleet, canary);
            fleet.vm(canary).state = Instance.State.TERMINATED;
        }

        fleet.settle();

        assertThat(fleet.images()).containsExactly("ami-0c0ffee0");
    }

    @Test
    void aMachineThatIsSparedLosesTheHookThatWouldKeepIt() {
        Fleet fleet = Fleet.settled("replicas: 5, repair: {rebootTimeout: 0s, keepFailedFor: 1h}");
        String ill = fleet.names().get(0);
        fleet.world.kubelets.report(ill, "False");
        fleet.world.justBeforeNext("delete Machine", () -> fleet.annotateMachine(ill, Names.DO_NOT_DISRUPT, "'true'"));

        fleet.world.runUntil(() -> fleet.world.effects.log.contains("delete Machine"));
        fleet.world.run(Duration.ofSeconds(10));

        assertThat(fleet.world.machines.get(ill).getMetadata().getAnnotations()).doesNotContainKey(Upkeep.KEEP_HOOK);
    }

    private static void editJustBeforeTheDelete(Fleet fleet, String machine) {
        fleet.world.justBeforeNext("delete Machine", () -> fleet.annotateMachine(machine, "example.com/busy", "'1'"));
    }
}
