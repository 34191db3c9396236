package dev.slipway.machineset;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.api.Formats;
import dev.slipway.api.MachineSetSpec;
import dev.slipway.api.RolloutSpec;
import dev.slipway.cloud.Backoff;
import dev.slipway.nodeclass.Revision;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which revision a pool is heading for, and what its machines have shown of it.
 *
 * @param wanted null when the class cannot say
 * @param state brought up to date with the snapshot
 */
record Course(@Nullable String wanted, SetState state) {
    private static final Backoff FAILURES = new Backoff(Duration.ofSeconds(30), Duration.ofHours(1));
    private static final Duration AVOID_ZONE_FOR = Duration.ofMinutes(5);

    static Course of(Pool pool) {
        SetState before = pool.state();
        List<Member> live = pool.live();
        String good = before.good() == null ? provenByUse(live) : before.good();
        String wanted = wanted(pool.spec(), pool.draft(), good, live);
        SetState.Halt halt = before.halt();
        if (wanted != null) {
            List<Member> candidates = live.stream()
                    .filter(member -> member.revision().equals(wanted))
                    .toList();
            if (candidates.stream().anyMatch(pool.available())) {
                good = wanted;
            }
            if (good == null || wanted.equals(good)) {
                halt = null;
            } else if (halt == null || !halt.revision().equals(wanted)) {
                halt = candidates.stream()
                        .flatMap(canary -> failureOf(canary, pool).stream())
                        .findFirst()
                        .map(why -> new SetState.Halt(wanted, why))
                        .orElse(null);
            }
        }
        return new Course(
                wanted, new SetState(good, halt, failures(pool, wanted, halt), avoided(pool), before.stored()));
    }

    /** Under the Manual policy, machines that were made from the same inputs pin what those resolved to. */
    static @Nullable String wanted(
            MachineSetSpec spec, @Nullable String draft, @Nullable String good, List<Member> live) {
        if (draft == null || spec.rolling().updatePolicy() == RolloutSpec.UpdatePolicy.AUTOMATIC) {
            return draft;
        }
        String inputs = Revision.inputsOf(draft);
        Stream<String> launched = live.stream()
                .filter(member -> member.stage() != Member.Stage.UNLAUNCHED)
                .map(Member::revision);
        return Stream.concat(Stream.ofNullable(good), launched)
                .filter(revision -> Revision.inputsOf(revision).equals(inputs))
                .findFirst()
                .orElse(draft);
    }

    boolean isHalted() {
        return state.halt() != null;
    }

    /** Whether a canary has yet to prove the wanted revision. */
    boolean isProving() {
        return wanted != null && state.good() != null && !wanted.equals(state.good()) && !isHalted();
    }

    /** The revision that the machines should have if the rollout could run. */
    @Nullable
    String target() {
        return wanted == null || isHalted() ? state.good() : wanted;
    }

    /** For a new pool, or one that has lost its state: the revision that most ready machines have. */
    private static @Nullable String provenByUse(List<Member> live) {
        return live.stream()
                .filter(member -> member.isReady() && !member.revision().isEmpty())
                .collect(Collectors.groupingBy(Member::revision, TreeMap::new, Collectors.counting()))
                .entrySet()
                .stream()
                .max(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey)
                .orElse(null);
    }

    private static Optional<String> failureOf(Member canary, Pool pool) {
        if (canary.isFailed() || canary.isStalledBy("LaunchRefused")) {
            return Optional.of(canary.describe());
        }
        RolloutSpec rollout = pool.spec().rolling();
        Instant deadline = pool.observedFrom(canary.createdAt()).plus(rollout.readyWithin());
        // One that is ready at the deadline still gets its minReadyFor, but one that flaps does not get it twice.
        return canary.isReady() || pool.now().isBefore(deadline)
                ? Optional.empty()
                : Optional.of("Machine " + canary.name() + " was not ready within spec.rollout.progressTimeout ("
                        + Formats.describe(rollout.readyWithin()) + "): "
                        + canary.verdict().message());
    }

    /** Machines that were made together and fail together count as one round. A halted canary is not tried again at all. */
    private static SetState.@Nullable Failures failures(
            Pool pool, @Nullable String wanted, SetState.@Nullable Halt halt) {
        SetState.Failures known = pool.state().failures();
        if (known != null && wanted != null && !known.wanted().equals(wanted)) {
            known = null;
        }
        int fromIndex = known == null ? 0 : known.fromIndex();
        List<Member> since = pool.live().stream()
                .filter(member -> member.index() >= fromIndex
                        && (halt == null || !member.revision().equals(halt.revision())))
                .toList();
        Optional<Member> failed = since.stream()
                .filter(member -> member.stage() == Member.Stage.FAILED_TO_BOOT || Repairs.isFailingYoung(member, pool))
                .findFirst();
        if (failed.isEmpty()) {
            return since.stream().anyMatch(Member::isReady) ? null : known;
        }
        int rounds = known == null ? 1 : known.rounds() + 1;
        return new SetState.Failures(
                requireNonNullElse(wanted, ""),
                rounds,
                pool.nextIndex(),
                pool.now().plus(FAILURES.after(rounds)).truncatedTo(ChronoUnit.SECONDS),
                failed.get().describe());
    }

    private static Map<String, Instant> avoided(Pool pool) {
        Map<String, Instant> avoid = new TreeMap<>(pool.state().avoid());
        avoid.values().removeIf(until -> !until.isAfter(pool.now()));
        pool.live().stream()
                .filter(member -> member.isStalledBy("NoCapacity"))
                .forEach(member -> avoid.putIfAbsent(
                        member.zone(), pool.now().plus(AVOID_ZONE_FOR).truncatedTo(ChronoUnit.SECONDS)));
        return avoid;
    }
}
