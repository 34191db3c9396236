package dev.slipway.machineset;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.MachineSetSpec;
import dev.slipway.api.Verdict;
import dev.slipway.kube.Json;
import dev.slipway.sim.Yaml;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Drives the planner alone through random edits, failures and stale views, and holds each decision to the limits. */
class PoolPlannerTest {
    private static final List<String> ZONES = List.of("a", "b", "c");
    private static final Verdict ANY = Verdict.waiting("Any", "any");

    private Random random;
    private final Map<String, Member> members = new LinkedHashMap<>();
    private final Set<String> badRevisions = new HashSet<>();
    private Instant now;
    private Instant started;
    private SetState state;
    private MachineSetSpec spec;
    private int replicas;
    private int actedOn;
    private int nextIndex;
    private String draft;

    @Test
    void holdsTheLimitsAndThenConverges() {
        for (int seed = 0; seed < 150; seed++) {
            try {
                play(seed);
            } catch (AssertionError e) {
                throw new AssertionError("seed " + seed + ": " + e.getMessage(), e);
            }
        }
    }

    private void play(int seed) {
        random = new Random(seed);
        members.clear();
        badRevisions.clear();
        now = Instant.parse("2026-03-02T12:00:00Z");
        started = now;
        state = SetState.NONE;
        replicas = random.nextInt(12);
        actedOn = replicas;
        nextIndex = 0;
        draft = "first-0";
        int surge = random.nextInt(4);
        spec = Yaml.read(MachineSetSpec.class, """
                template: {spec: {nodeClassName: general}}
                rollout: {maxSurge: %s, maxUnavailable: %s, minReadyFor: 20s, progressTimeout: 3m}
                repair: {unhealthyFor: 1m, rebootTimeout: 1m}
                disruption: {%s}
                """.formatted(
                        random.nextInt(4) == 0 ? "'" + 20 * surge + "%'" : surge,
                        random.nextInt(3) + (surge == 0 ? 1 : 0),
                        seed % 3 == 0 ? "maxAge: 10m" : ""));
        for (int step = 0; step < 200; step++) {
            disturb();
            pass(true);
        }
        draft = "last-0";
        spec = Json.edit(spec, MachineSetSpec.class, tree -> tree.remove("disruption"));
        members.replaceAll((name, member) -> member.ailment() == null || !member.isLive() ? member : ready(member));
        for (int step = 0; step < 250; step++) {
            pass(false);
        }
        assertThat(members.values().stream()
                        .map(member -> member.isReady()
                                ? member.revision()
                                : member.stage().name()))
                .as("%s, %s", spec.rollout(), state)
                .isEqualTo(Collections.nCopies(replicas, draft));
        assertThat(PoolPlanner.next(snapshot(members.values())).changesMachines())
                .isFalse();
    }

    private void disturb() {
        Member any = members.values().stream()
                .skip(random.nextInt(members.size() + 1))
                .findFirst()
                .orElse(null);
        switch (random.nextInt(40)) {
            case 0 -> replicas = random.nextInt(12);
            case 1 -> draft = "r" + random.nextInt(4) + "-0";
            case 2 -> {
                draft = "bad" + random.nextInt(99) + "-0";
                badRevisions.add(draft);
            }
            case 3 -> started = now;
            case 4, 5 ->
                changeIfJoined(
                        any,
                        member -> with(
                                member,
                                Member.Stage.JOINED,
                                null,
                                new Member.Ailment("ill", now, Duration.ofMinutes(1)),
                                member.rebootedAt()));
            case 6 -> changeIfJoined(any, member -> with(member, Member.Stage.LOST, null, null, null));
            case 7 -> changeIfJoined(any, member -> with(member, Member.Stage.DELETING, null, null, null));
            case 8 -> changeIfJoined(any, this::ready);
            default -> {}
        }
    }

    private void changeIfJoined(Member member, UnaryOperator<Member> change) {
        if (member != null && member.stage() == Member.Stage.JOINED) {
            members.put(member.name(), change.apply(member));
        }
    }

    private void pass(boolean chaotic) {
        List<Member> earlier = List.copyOf(members.values());
        Pool pool = snapshot(earlier);
        Decision decision = PoolPlanner.next(pool);
        check(pool, decision);
        state = decision.course().state();
        apply(decision, chaotic && random.nextInt(5) == 0);
        if (chaotic && random.nextInt(5) == 0) {
            // A second leader acts on the same, now stale, view. Its creates collide, and its deletes are repeats.
            int before = members.size();
            Decision rivals = PoolPlanner.next(pool);
            apply(rivals, false);
            assertThat(members.size()).isLessThanOrEqualTo(Math.max(before, pool.replicas() + pool.surge()));
        }
        now = now.plusSeconds(10);
        members.values()
                .removeIf(member -> member.stage() == Member.Stage.DELETING && (!chaotic || random.nextInt(4) == 0));
        members.replaceAll((name, member) -> chaotic && random.nextBoolean() ? member : boot(member));
    }

    private void check(Pool pool, Decision decision) {
        List<Member> voluntary = causedBy(decision, Decision.Cause.STALE);
        Set<Member> removed =
                decision.removals().stream().map(Decision.Removal::member).collect(Collectors.toSet());
        if (!decision.additions().isEmpty()) {
            assertThat(pool.members().size() + decision.additions().size())
                    .as("surge")
                    .isLessThanOrEqualTo(pool.replicas() + pool.surge());
        }
        if (voluntary.stream().anyMatch(pool.available())) {
            assertThat(pool.live().stream()
                            .filter(pool.available())
                            .filter(member -> !removed.contains(member))
                            .count())
                    .as("availability")
                    .isGreaterThanOrEqualTo(pool.replicas() - pool.unavailable());
        }
        int begun = voluntary.size()
                + causedBy(decision, Decision.Cause.UNHEALTHY).size()
                + decision.reboots().size();
        long underWay = pool.members().stream()
                .filter(member -> !removed.contains(member))
                .filter(member ->
                        member.stage() == Member.Stage.DELETING || Repairs.remedy(member, pool) == Repairs.Remedy.AWAIT)
                .count();
        if (begun > 0) {
            assertThat(begun + underWay).as("budget").isLessThanOrEqualTo(pool.surge() + pool.unavailable());
            assertThat(pool.live().stream()
                            .filter(member -> member.ailment() != null)
                            .count())
                    .as("epidemic")
                    .isLessThanOrEqualTo(Math.max(1, pool.live().size() * 2 / 5));
        }
        String good = decision.course().state().good();
        if (good != null
                && pool.live().stream()
                        .anyMatch(member -> member.revision().equals(good) && !removed.contains(member))) {
            assertThat(decision.additions().stream()
                            .filter(addition -> !addition.revision().equals(good)))
                    .as("canaries")
                    .hasSizeLessThan(2);
        }
        assertThat(badRevisions).doesNotContain(good);
        if (decision.removals().stream().anyMatch(removal -> removal.cause() == Decision.Cause.SCALE_IN)) {
            assertThat(pool.live().size()
                            - causedBy(decision, Decision.Cause.SCALE_IN).size())
                    .as("scale-in")
                    .isGreaterThanOrEqualTo(pool.replicas());
        }
    }

    private void apply(Decision decision, boolean crashHalfway) {
        for (Decision.Removal removal : decision.removals()) {
            members.computeIfPresent(
                    removal.member().name(), (name, member) -> with(member, Member.Stage.DELETING, null, null, null));
        }
        if (crashHalfway) {
            return;
        }
        decision.reboots()
                .forEach(member ->
                        members.put(member.name(), with(member, member.stage(), null, member.ailment(), now)));
        for (Decision.Addition addition : decision.additions()) {
            String name = "m" + addition.index();
            members.putIfAbsent(
                    name,
                    new Member(
                            name,
                            addition.index(),
                            addition.revision(),
                            addition.zone(),
                            Member.Stage.UNLAUNCHED,
                            now,
                            null,
                            null,
                            null,
                            ANY,
                            Set.of()));
            nextIndex = Math.max(nextIndex, addition.index() + 1);
        }
        actedOn = replicas;
    }

    private Member boot(Member member) {
        return switch (member.stage()) {
            case UNLAUNCHED -> with(member, Member.Stage.BOOTING, null, null, null);
            case BOOTING ->
                badRevisions.contains(member.revision())
                        ? with(member, Member.Stage.FAILED_TO_BOOT, null, null, null)
                        : ready(member);
            default -> member;
        };
    }

    private Pool snapshot(Collection<Member> seen) {
        return new Pool(
                spec,
                replicas,
                Math.max(0, actedOn - replicas),
                state,
                List.copyOf(seen),
                nextIndex,
                draft,
                revision -> ZONES,
                null,
                Pool.Census.NOBODY,
                started,
                Instant.EPOCH,
                false,
                now);
    }

    private Member ready(Member member) {
        return with(member, Member.Stage.JOINED, now, null, member.rebootedAt());
    }

    private static Member with(
            Member member, Member.Stage stage, Instant readySince, Member.Ailment ailment, Instant rebootedAt) {
        return new Member(
                member.name(),
                member.index(),
                member.revision(),
                member.zone(),
                stage,
                member.createdAt(),
                readySince,
                ailment,
                rebootedAt,
                ANY,
                Set.of());
    }

    private static List<Member> causedBy(Decision decision, Decision.Cause cause) {
        return decision.removals().stream()
                .filter(removal -> removal.cause() == cause)
                .map(Decision.Removal::member)
                .toList();
    }
}
