package dev.slipway.lab.e2e.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.lab.admin.InstanceSummary;
import dev.slipway.lab.core.State;
import dev.slipway.lab.e2e.support.Lab;
import dev.slipway.lab.e2e.support.TestSet;
import java.util.List;

/** A small pool of real workers that starts its next rollout as soon as one has ended. */
final class RollingPool {
    static final int REPLICAS = 2;
    static final int SURGE = 1;

    /** A third lost canary would rightly halt the rollout. */
    private static final int LOSSES_PER_ROLLOUT = 2;

    private final TestSet set;
    private List<String> outdated = List.of();
    private int rollouts;
    private int losses;

    RollingPool(Lab lab) {
        set = lab.setIn("default")
                .create("{replicas: %d, rollout: {maxSurge: %d}, template: {spec: {nodeClassName: lab}}}"
                        .formatted(REPLICAS, SURGE));
    }

    TestSet set() {
        return set;
    }

    int rollouts() {
        return rollouts;
    }

    void keepRolling() {
        try {
            assertRolled();
        } catch (AssertionError stillRolling) {
            return;
        }
        outdated = set.machineNames();
        losses = 0;
        set.edit("rollout: {trigger: '%d'}".formatted(++rollouts));
    }

    /** Counts the loss, if the rollout can bear it. */
    boolean allowLoss() {
        return losses++ < LOSSES_PER_ROLLOUT;
    }

    void assertRolled() {
        TestSet.assertReason(set.get(), "MachinesReady");
        assertThat(set.machineNames()).hasSize(REPLICAS).noneMatch(outdated::contains);
        assertThat(set.instances())
                .extracting(InstanceSummary::state)
                .hasSize(REPLICAS)
                .containsOnly(State.RUNNING);
    }
}
