package dev.slipway.machineset;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.MachineSet;
import dev.slipway.api.Names;
import dev.slipway.sim.MemoryCloud;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class PoolBudgetTest {
    private static final String BOOT_FAILED = """
            status:
              phase: Booting
              conditions:
                - {type: Ready, status: 'False', reason: BootstrapFailed, message: failed, lastTransitionTime: '2026-03-02T12:00:00Z'}
                - {type: Stalled, status: 'True', reason: BootstrapFailed, message: failed, lastTransitionTime: '2026-03-02T12:00:00Z'}
            """;

    @Test
    void aMachineThatIsDrainedForARebootHoldsTheBudget() {
        Fleet fleet = Fleet.settled("replicas: 3");
        fleet.world.machines.edit(
                fleet.names().get(0), "metadata: {annotations: {slipway.dev/reboot: '2026-03-02T12:00:00Z'}}");
        fleet.world.machines.edit(fleet.names().get(1), BOOT_FAILED);

        assertThat(decide(fleet).removals()).isEmpty();
    }

    @Test
    void nodesThatJoinedAndThenFailedTheirBootGoWithinTheBudget() {
        Fleet fleet = Fleet.settled("replicas: 3");
        fleet.names().forEach(name -> fleet.world.machines.edit(name, BOOT_FAILED));

        assertThat(decide(fleet).removals()).hasSize(1);
    }

    @Test
    void aDrainUnderWayFollowsTheTemplatesDrainTimeoutButKeepsItsOwn() {
        Fleet fleet =
                Fleet.settled("replicas: 2, template: {spec: {nodeClassName: general, deletion: {drainTimeout: 1h}}}");
        List<String> names = fleet.names();
        for (String name : names) {
            fleet.annotateMachine(name, Names.PRE_DRAIN_HOOK + "test", "held");
            fleet.world.machines.delete(name);
        }
        fleet.world.machines.edit(names.get(1), "spec: {deletion: {drainTimeout: 9h}}");
        Supplier<List<String>> timeouts = () -> names.stream()
                .map(name ->
                        fleet.world.machines.get(name).getSpec().deadlines().drainTimeout())
                .toList();

        fleet.edit("template: {spec: {deletion: {drainTimeout: 2h}}}");
        fleet.minutes(1);
        assertThat(timeouts.get()).containsExactly("2h", "9h");

        fleet.edit("template: {spec: {deletion: null}}");
        fleet.minutes(1);
        assertThat(timeouts.get()).containsExactly(null, "9h");
    }

    private static Decision decide(Fleet fleet) {
        MachineSet set = fleet.world.sets.get("w");
        List<Member> members = fleet.world.machines.all().stream()
                .map(machine -> Members.of(
                        machine, fleet.world.cluster.nodes.get(Names.of(machine)), set.getSpec(), null, false))
                .toList();
        Instant now = fleet.world.clock.instant();
        return PoolPlanner.next(new Pool(
                set.getSpec(),
                3,
                0,
                SetState.of(set),
                members,
                3,
                set.getStatus().revision(),
                revision -> MemoryCloud.ZONES,
                null,
                Pool.Census.NOBODY,
                now,
                now,
                false,
                now));
    }
}
