package dev.slipway.machineset.status;

import dev.slipway.api.Formats;
import dev.slipway.api.ReadyState;
import dev.slipway.api.Reason;
import dev.slipway.machineset.plan.PoolMachine;
import dev.slipway.machineset.plan.PoolMachine.Stage;
import dev.slipway.machineset.plan.PoolObservation;
import dev.slipway.machineset.plan.PoolPlan;
import dev.slipway.machineset.plan.RolloutState;
import dev.slipway.machineset.plan.SetState;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Chooses a MachineSet's Ready state: the problem that most needs a person, or else what the pool is waiting for. */
public final class SetConditions {
    private SetConditions() {}

    /** @param unusable why the spec or its class cannot make a revision now */
    public static ReadyState of(PoolObservation pool, PoolPlan plan, @Nullable ReadyState unusable) {
        ReadyState blocker = plan.blocker();
        String due = blocker == null ? "" : "; some are due to be replaced, " + blocker.message();
        return stall(pool, plan)
                .or(() -> Optional.ofNullable(unusable))
                .or(() -> pool.machines().stream()
                        .filter(machine -> machine.readyState().state() == ReadyState.State.STALLED
                                && machine.stage() != Stage.KEPT)
                        .filter(machine -> !waitsItsTurn(machine, pool, blocker))
                        .filter(machine -> !machine.isLive() || (machine.unhealthy() == null && !machine.isFailed()))
                        .findFirst()
                        .map(machine -> ReadyState.stalled(machine.readyState().reason(), machine.describe())))
                .or(() -> progress(pool, plan))
                .orElseGet(() -> ReadyState.ready("MachinesReady", readiness(pool) + kept(pool) + due));
    }

    /** A successor that has no Host is no problem while one is being freed, or while the rollout is held anyway. */
    private static boolean waitsItsTurn(PoolMachine machine, PoolObservation pool, @Nullable ReadyState blocker) {
        return blocker != null
                && machine.readyState().is(Reason.NO_CAPACITY)
                && !pool.rooms().isEmpty()
                && (blocker.is(Reason.REUSING_HOST)
                        || pool.count(other -> other.stage() != Stage.UNLAUNCHED) >= pool.replicas());
    }

    static Predicate<PoolMachine> upToDate(PoolObservation pool, RolloutState rollout) {
        String revision = rollout.wanted() == null ? rollout.state().good() : rollout.wanted();
        return pool.outsideZones().negate().and(machine -> machine.revision().equals(revision));
    }

    private static Optional<ReadyState> stall(PoolObservation pool, PoolPlan plan) {
        SetState state = plan.rollout().state();
        if (plan.blocker() != null && plan.blocker().state() == ReadyState.State.STALLED) {
            return Optional.of(plan.blocker());
        }
        if (state.halt() != null) {
            return Optional.of(ReadyState.stalled(
                    "RolloutHalted",
                    "the canary of revision " + state.halt().revision() + " failed, so the pool stays at "
                            + state.good() + ". " + state.halt().why()
                            + ". Mend or revert the edit, or change spec.rollout.trigger to try again" + kept(pool)));
        }
        SetState.Failures failures = state.failures();
        Predicate<PoolMachine> upToDate = upToDate(pool, plan.rollout());
        int ready = pool.count(upToDate.and(PoolMachine::isReady));
        if (failures == null || !failures.throttles(pool.live()) || ready >= pool.replicas()) {
            return overdue(pool, upToDate);
        }
        return Optional.of(ReadyState.stalled(
                "MachinesFailing",
                "new machines are failing, so one at a time is tried, the next not before " + failures.retryAt() + ". "
                        + failures.last() + kept(pool)));
    }

    /** Repair ignores a node that only fails a readiness gate, or an impossible gate would have working nodes replaced. */
    private static Optional<ReadyState> overdue(PoolObservation pool, Predicate<PoolMachine> upToDate) {
        Instant oldest = pool.now().minus(pool.spec().rolloutOrDefault().progressTimeoutOrDefault());
        return pool.live().stream()
                .filter(machine -> machine.stage() == Stage.JOINED && !machine.isReady() && machine.unhealthy() == null)
                .filter(machine -> !machine.readyState().is(Reason.NO_POD_NETWORK, Reason.NO_CLOUD_CONTROLLER))
                .filter(upToDate.and(machine -> pool.progressFrom(machine).isBefore(oldest)))
                .findFirst()
                .map(machine -> ReadyState.stalled(
                        "MachineNotReady",
                        machine.describe() + "; delete it to try another, or correct spec.rollout.readinessGates"));
    }

    private static Optional<ReadyState> progress(PoolObservation pool, PoolPlan plan) {
        List<PoolMachine> live = pool.live();
        ReadyState blocker = plan.blocker();
        Predicate<PoolMachine> upToDate = upToDate(pool, plan.rollout());
        int current = pool.count(upToDate);
        Optional<PoolMachine> leaving = pool.machines().stream()
                .filter(machine -> machine.stage() == Stage.DELETING)
                .findFirst();
        Optional<PoolMachine> awaited = leaving.or(
                () -> live.stream().filter(machine -> !machine.isReady()).findFirst());
        String detail = awaited.map(machine -> "; " + machine.describe()).orElse("");
        if (blocker != null && blocker.is(Reason.REUSING_HOST)) {
            return Optional.of(ReadyState.waiting(blocker.reason(), readiness(pool) + "; " + blocker.message()));
        }
        if (current < live.size()
                || (live.size() > pool.replicas()
                        && blocker == null
                        && live.stream().anyMatch(pool.expired()))) {
            String count = current + " of " + pool.replicas() + " machines are up to date";
            if (blocker != null) {
                return Optional.of(ReadyState.waiting(blocker.reason(), count + "; " + blocker.message()));
            }
            String settling = live.stream()
                    .filter(upToDate.and(pool.available().negate()))
                    .findFirst()
                    .map(machine -> "; waiting for Machine " + machine.name() + " to stay ready for "
                            + Formats.describe(pool.spec().rolloutOrDefault().minReadyForOrDefault()))
                    .orElse("");
            return Optional.of(ReadyState.waiting(
                    plan.rollout().isTryingCanary() ? "TryingCanary" : "RollingOut",
                    count + (awaited.isPresent() ? detail : settling)));
        }
        if (awaited.isEmpty() && live.size() == pool.replicas() && !plan.changesMachines()) {
            return Optional.empty();
        }
        if (blocker != null && leaving.isEmpty()) {
            return Optional.of(ReadyState.waiting(blocker.reason(), readiness(pool) + "; " + blocker.message()));
        }
        boolean unhealthy = live.stream().anyMatch(machine -> machine.unhealthy() != null);
        String reason = unhealthy
                ? "Repairing"
                : leaving.isPresent() || live.size() > pool.replicas() ? "ScalingDown" : "ScalingUp";
        return Optional.of(ReadyState.waiting(reason, readiness(pool) + detail));
    }

    private static String readiness(PoolObservation pool) {
        return pool.count(PoolMachine::isReady) + " of " + pool.replicas() + " machines are ready";
    }

    private static String kept(PoolObservation pool) {
        return pool.machines().stream()
                .filter(machine -> machine.stage() == Stage.KEPT)
                .map(machine -> "; the failed Machine " + machine.name() + " is kept for debugging")
                .collect(Collectors.joining());
    }
}
