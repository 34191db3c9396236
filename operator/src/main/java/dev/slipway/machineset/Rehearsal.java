package dev.slipway.machineset;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Sets;
import dev.slipway.api.Key;
import dev.slipway.api.MachineSet;
import dev.slipway.api.MachineSetSpec;
import dev.slipway.api.Verdict;
import dev.slipway.kube.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Plays the planner's decisions on a copy of a pool, at any hour and with new machines that all turn out well. */
final class Rehearsal {
    private final MachineSet set;
    private final Pool start;
    private final int replicas;
    private final MachineSetSpec anyTime;
    private final List<String> replaced = new ArrayList<>();
    private final List<String> removed = new ArrayList<>();
    private int launched;
    private int waves;

    Rehearsal(MachineSet set, Pool start, int replicas) {
        this.set = set;
        this.start = start;
        this.replicas = replicas;
        this.anyTime = Json.edit(
                set.getSpec(),
                MachineSetSpec.class,
                spec -> spec.withObjectProperty("disruption").remove("windows"));
    }

    /** Returns the pool once nothing is left to do. */
    Pool playOut() {
        int lowered = Math.max(0, requireNonNullElse(set.getStatus().observedReplicas(), 0) - replicas);
        Pool pool = poolOf(lowered, start.state(), settled(start.live()));
        while (true) {
            Decision decision = PoolPlanner.next(pool);
            if (decision.changesMachines()) {
                pool = poolOf(0, decision.course().state(), after(decision, pool));
            } else if (pool.members().stream().anyMatch(member -> member.stage() == Member.Stage.BOOTING)) {
                waves++;
                pool = poolOf(0, decision.course().state(), settled(pool.members()));
            } else {
                return pool;
            }
        }
    }

    Forecast forecast(List<String> edited, List<String> waits) {
        return new Forecast(
                replaced,
                removed,
                Math.max(0, launched - replaced.size()),
                edited,
                replaced.isEmpty() ? 0 : waves,
                waits);
    }

    private List<Member> after(Decision decision, Pool pool) {
        Set<Member> members = new LinkedHashSet<>(pool.members());
        for (Decision.Removal removal : decision.removals()) {
            members.remove(removal.member());
            (removal.cause() == Decision.Cause.SCALE_IN ? removed : replaced)
                    .add(removal.member().name());
        }
        decision.additions().forEach(addition -> members.add(newcomer(set, addition, start.now())));
        launched += decision.additions().size();
        return List.copyOf(members);
    }

    private Pool poolOf(int lowered, SetState state, List<Member> members) {
        SetState hopeful = state.judged(state.good(), state.halt(), null, Map.of());
        return new Pool(
                anyTime,
                replicas,
                lowered,
                hopeful,
                members,
                start.nextIndex() + launched,
                start.wanted(),
                start.zones(),
                null,
                start.elsewhere(),
                start.watchedSince(),
                start.launchedSince(),
                false,
                start.now());
    }

    /** Machines on their way up arrive. Unhealthy ones stay as they are, since a repair may or may not replace them. */
    private static List<Member> settled(List<Member> members) {
        return members.stream()
                .map(member -> {
                    boolean sound = !member.isFailed() && member.ailment() == null;
                    Member.Ailment neverDue = member.ailment() == null
                            ? null
                            : new Member.Ailment("", member.createdAt(), Duration.ofDays(1));
                    return new Member(
                            member.name(),
                            member.index(),
                            member.revision(),
                            member.zone(),
                            member.isFailed() ? member.stage() : Member.Stage.JOINED,
                            member.createdAt(),
                            sound ? Instant.EPOCH : null,
                            neverDue,
                            null,
                            member.verdict(),
                            Sets.difference(member.traits(), Set.of(Member.Trait.REBOOTING)));
                })
                .toList();
    }

    private static Member newcomer(MachineSet set, Decision.Addition addition, Instant now) {
        return new Member(
                MemberNames.of(Key.of(set), addition.index()),
                addition.index(),
                addition.revision(),
                addition.zone(),
                Member.Stage.BOOTING,
                now,
                null,
                null,
                null,
                Verdict.waiting("Booting", ""),
                Set.of());
    }
}
