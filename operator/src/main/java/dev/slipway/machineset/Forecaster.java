package dev.slipway.machineset;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSet;
import dev.slipway.api.MachineSetSpec;
import dev.slipway.api.Names;
import dev.slipway.api.NodeClass;
import dev.slipway.api.Verdict;
import dev.slipway.cloud.Clouds;
import dev.slipway.kube.Events;
import dev.slipway.kube.Json;
import dev.slipway.kube.Store;
import dev.slipway.nodeclass.Drafts;
import dev.slipway.nodeclass.Revisions;
import dev.slipway.target.Nodes;
import dev.slipway.target.Targets;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Runs the controller's own observer and planner ahead, on a copy of a pool whose new machines all turn out well. */
public final class Forecaster {
    private final SetSurroundings world;
    private final SetObserver observer;

    /** No cloud is asked, so instances that have no Machine go unseen. */
    public Forecaster(
            Store<MachineSet> sets,
            Store<Machine> machines,
            Store<NodeClass> classes,
            Drafts drafts,
            Revisions revisions,
            Nodes nodes,
            Targets targets,
            InstantSource clock) {
        Clouds none =
                new Clouds(List.of(), "forecast", clock, (name, threads) -> Runnable::run, secret -> Optional.empty());
        this.world = new SetSurroundings(
                sets, machines, classes, drafts, revisions, none, nodes, targets, Events.NONE, clock, null);
        this.observer = new SetObserver(world, new SetDrafts(world));
    }

    public Forecast of(MachineSet set) {
        SetObserver.Seen seen = observer.observe(
                set, observer.cached(Key.of(set)), world.clock().instant());
        Pool pool = seen.pool();
        int replicas = requireNonNullElseGet(
                set.getSpec().replicas(),
                () -> SetPublisher.absentReplicas(set, pool.live().size()));
        List<String> waits = new ArrayList<>();
        if (Names.isSet(set, Names.PAUSED)) {
            waits.add("waiting for the annotation " + Names.PAUSED + " to be removed");
        }
        Stream.of(seen.unusable(), PoolPlanner.next(pool).obstacle())
                .filter(Objects::nonNull)
                .forEach(verdict -> waits.add(verdict.message()));

        List<String> replaced = new ArrayList<>();
        List<String> removed = new ArrayList<>();
        int launched = 0;
        int waves = 0;
        MachineSetSpec anyTime = Json.edit(
                set.getSpec(),
                MachineSetSpec.class,
                spec -> spec.withObjectProperty("disruption").remove("windows"));
        Pool ahead = next(
                pool,
                anyTime,
                replicas,
                Math.max(0, requireNonNullElse(set.getStatus().observedReplicas(), 0) - replicas),
                pool.state(),
                settled(pool.live()),
                pool.nextIndex());
        while (true) {
            Decision decision = PoolPlanner.next(ahead);
            Set<Member> members = new LinkedHashSet<>(ahead.members());
            if (!decision.changesMachines()) {
                if (members.stream().noneMatch(member -> member.stage() == Member.Stage.BOOTING)) {
                    break;
                }
                members = new LinkedHashSet<>(settled(ahead.members()));
                waves++;
            }
            for (Decision.Removal removal : decision.removals()) {
                members.remove(removal.member());
                (removal.cause() == Decision.Cause.SCALE_IN ? removed : replaced)
                        .add(removal.member().name());
            }
            for (Decision.Addition addition : decision.additions()) {
                members.add(newcomer(set, addition, pool.now()));
            }
            launched += decision.additions().size();

            ahead = next(
                    pool,
                    anyTime,
                    replicas,
                    0,
                    decision.course().state(),
                    List.copyOf(members),
                    ahead.nextIndex() + decision.additions().size());
        }
        Optional.ofNullable(PoolPlanner.next(ahead).obstacle())
                .map(Verdict::message)
                .filter(wait -> !waits.contains(wait))
                .ifPresent(waits::add);
        Optional.ofNullable(Course.of(ahead).state().halt())
                .ifPresent(halt -> waits.add("the rollout is halted: " + halt.why()));
        Upkeep upkeep = new Upkeep(set);
        List<String> edited = ahead.members().stream()
                .map(Member::name)
                .filter(name -> seen.machines().containsKey(name)
                        && !upkeep.patch(requireNonNull(seen.machines().get(name)), pool.now())
                                .isEmpty())
                .toList();
        return new Forecast(
                replaced,
                removed,
                Math.max(0, launched - replaced.size()),
                edited,
                replaced.isEmpty() ? 0 : waves,
                waits);
    }

    private static Pool next(
            Pool pool,
            MachineSetSpec spec,
            int replicas,
            int lowered,
            SetState state,
            List<Member> members,
            int nextIndex) {
        SetState hopeful = new SetState(state.good(), state.halt(), null, Map.of(), state.stored());
        return new Pool(
                spec,
                replicas,
                lowered,
                hopeful,
                members,
                nextIndex,
                pool.draft(),
                pool.zones(),
                null,
                pool.elsewhere(),
                pool.watchedSince(),
                false,
                pool.now());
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
                            member.traits());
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
