package dev.slipway.machineset;

import dev.slipway.api.Formats;
import dev.slipway.api.Verdict;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Says where a pool stands: the one thing that most needs a person, or else what it is waiting for. */
final class Story {
    private Story() {}

    /** @param unusable why the spec or its class cannot make a revision now */
    static Verdict of(Pool pool, Decision decision, @Nullable Verdict unusable) {
        return trouble(pool, decision)
                .or(() -> Optional.ofNullable(unusable))
                .or(() -> pool.members().stream()
                        .filter(member -> member.verdict().state() == Verdict.State.STALLED
                                && member.stage() != Member.Stage.KEPT)
                        .filter(member -> !member.isLive() || (member.ailment() == null && !member.isFailed()))
                        .findFirst()
                        .map(member -> Verdict.stalled(member.verdict().reason(), member.describe())))
                .or(() -> progress(pool, decision))
                .orElseGet(() -> Verdict.ready(
                        "MachinesReady",
                        readiness(pool)
                                + kept(pool)
                                + (decision.obstacle() == null
                                        ? ""
                                        : "; some are due to be replaced, "
                                                + decision.obstacle().message())));
    }

    static Predicate<Member> upToDate(Pool pool, Course course) {
        String revision = course.wanted() == null ? course.state().good() : course.wanted();
        return pool.misplaced().negate().and(member -> member.revision().equals(revision));
    }

    private static Optional<Verdict> trouble(Pool pool, Decision decision) {
        SetState state = decision.course().state();
        if (decision.obstacle() != null && decision.obstacle().state() == Verdict.State.STALLED) {
            return Optional.of(decision.obstacle());
        }
        if (state.halt() != null) {
            return Optional.of(Verdict.stalled(
                    "RolloutHalted",
                    "the canary of revision " + state.halt().revision() + " failed, so the pool stays at "
                            + state.good() + ". " + state.halt().why()
                            + ". Mend or revert the edit, or change spec.rollout.trigger to try again" + kept(pool)));
        }
        SetState.Failures failures = state.failures();
        Predicate<Member> upToDate = upToDate(pool, decision.course());
        if (failures == null
                || !failures.throttles(pool.live())
                || pool.live().stream().filter(upToDate.and(Member::isReady)).count() >= pool.replicas()) {
            return overdue(pool, upToDate);
        }
        return Optional.of(Verdict.stalled(
                "MachinesFailing",
                "new machines are failing, so one at a time is tried, the next not before " + failures.retryAt() + ". "
                        + failures.last() + kept(pool)));
    }

    /** Repair leaves such a node alone: a gate that no node can pass must not have working ones replaced. */
    private static Optional<Verdict> overdue(Pool pool, Predicate<Member> upToDate) {
        Instant oldest = pool.now().minus(pool.spec().rolling().readyWithin());
        return pool.live().stream()
                .filter(member ->
                        member.stage() == Member.Stage.JOINED && !member.isReady() && member.ailment() == null)
                .filter(upToDate.and(member -> pool.progressFrom(member).isBefore(oldest)))
                .findFirst()
                .map(member -> Verdict.stalled(
                        "MachineNotReady",
                        member.describe() + "; delete it to try another, or mend spec.rollout.readinessGates"));
    }

    private static Optional<Verdict> progress(Pool pool, Decision decision) {
        List<Member> live = pool.live();
        Predicate<Member> upToDate = upToDate(pool, decision.course());
        long current = live.stream().filter(upToDate).count();
        Optional<Member> leaving = pool.members().stream()
                .filter(member -> member.stage() == Member.Stage.DELETING)
                .findFirst();
        Optional<Member> awaited = leaving.or(
                () -> live.stream().filter(member -> !member.isReady()).findFirst());
        String detail = awaited.map(member -> "; " + member.describe()).orElse("");
        if (current < live.size()
                || (live.size() > pool.replicas()
                        && decision.obstacle() == null
                        && live.stream().anyMatch(pool.expired()))) {
            String count = current + " of " + pool.replicas() + " machines are up to date";
            if (decision.obstacle() != null) {
                return Optional.of(Verdict.waiting(
                        decision.obstacle().reason(),
                        count + "; " + decision.obstacle().message()));
            }
            String settling = live.stream()
                    .filter(upToDate.and(pool.available().negate()))
                    .findFirst()
                    .map(member -> "; waiting for Machine " + member.name() + " to stay ready for "
                            + Formats.describe(pool.spec().rolling().readyFor()))
                    .orElse("");
            return Optional.of(Verdict.waiting(
                    decision.course().isProving() ? "TryingCanary" : "RollingOut",
                    count + (awaited.isPresent() ? detail : settling)));
        }
        if (awaited.isEmpty() && live.size() == pool.replicas() && !decision.changesMachines()) {
            return Optional.empty();
        }
        if (decision.obstacle() != null && leaving.isEmpty()) {
            return Optional.of(Verdict.waiting(
                    decision.obstacle().reason(),
                    readiness(pool) + "; " + decision.obstacle().message()));
        }
        boolean ill = live.stream().anyMatch(member -> member.ailment() != null);
        String reason =
                ill ? "Repairing" : leaving.isPresent() || live.size() > pool.replicas() ? "ScalingDown" : "ScalingUp";
        return Optional.of(Verdict.waiting(reason, readiness(pool) + detail));
    }

    private static String readiness(Pool pool) {
        return pool.live().stream().filter(Member::isReady).count() + " of " + pool.replicas() + " machines are ready";
    }

    private static String kept(Pool pool) {
        return pool.members().stream()
                .filter(member -> member.stage() == Member.Stage.KEPT)
                .map(member -> "; the failed Machine " + member.name() + " is kept for debugging")
                .collect(Collectors.joining());
    }
}
