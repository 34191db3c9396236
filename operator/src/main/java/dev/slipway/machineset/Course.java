package dev.slipway.machineset;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.api.Formats;
import dev.slipway.api.MachineSetSpec;
import dev.slipway.api.RolloutSpec;
import dev.slipway.kube.Json;
import dev.slipway.nodeclass.Revision;
import dev.slipway.pki.Digests;
import java.time.Instant;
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

    static Course of(Pool pool) {
        SetState before = pool.state();
        List<Member> live = pool.live();
        String good = before.good() == null ? provenByUse(live) : before.good();
        String wanted = wanted(pool.spec(), pool.draft(), good, live);
        SetState.Halt halt = before.halt();
        if (wanted != null) {
            List<Member> candidates = live.stream()
                    .filter(member -> member.revision().equals(wanted) && !member.has(Member.Trait.INTERRUPTED))
                    .toList();
            if (candidates.stream().anyMatch(pool.available())) {
                good = wanted;
            }
            if (good == null || wanted.equals(good)) {
                halt = null;
            } else if (halt == null
                    || !halt.revision().equals(wanted)
                    || !terms(pool).equals(halt.terms())) {
                halt = halt(wanted, candidates, pool);
            }
        }
        Setbacks setbacks = Setbacks.of(pool, wanted, halt);
        return new Course(wanted, new SetState(good, halt, setbacks.failures(), setbacks.avoid(), before.stored()));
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

    /** While any candidate may yet prove the revision, the failure of another does not condemn it. */
    private static SetState.@Nullable Halt halt(String wanted, List<Member> candidates, Pool pool) {
        List<String> failures = candidates.stream()
                .flatMap(canary -> failureOf(canary, pool).stream())
                .toList();
        return failures.isEmpty() || failures.size() < candidates.size()
                ? null
                : new SetState.Halt(wanted, terms(pool), failures.get(0));
    }

    private static String terms(Pool pool) {
        RolloutSpec rollout = pool.spec().rolling();
        return Digests.base36(Digests.sha256((Json.write(rollout.gates()) + rollout.readyWithin()).getBytes(UTF_8)), 6);
    }

    private static Optional<String> failureOf(Member canary, Pool pool) {
        if (canary.has(Member.Trait.PAUSED)) {
            return Optional.empty();
        }
        if (canary.stage() == Member.Stage.LOST) {
            SetState.Failures earlier = pool.state().failures();
            // One below fromIndex has been counted already, and its delete is still to come.
            return earlier != null
                            && earlier.rounds() >= Setbacks.LOSSES_BY_CHANCE
                            && canary.index() >= earlier.fromIndex()
                    ? Optional.of(canary.describe())
                    : Optional.empty();
        }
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
}
