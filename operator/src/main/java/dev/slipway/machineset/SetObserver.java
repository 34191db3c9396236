package dev.slipway.machineset;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.MachinePhase;
import dev.slipway.api.MachineSet;
import dev.slipway.api.MachineSetSpec;
import dev.slipway.api.Verdict;
import dev.slipway.node.NodeHealth;
import dev.slipway.nodeclass.Draft;
import dev.slipway.nodeclass.Revision;
import dev.slipway.nodeclass.Revisions;
import dev.slipway.target.Targets;
import io.fabric8.kubernetes.api.model.Node;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gathers a pool's snapshot. It changes nothing. */
final class SetObserver {
    private static final String UNHEALTHY = "unhealthy";

    private final SetSurroundings world;
    private final SetDrafts drafts;
    private final Function<String, List<Machine>> index;
    private final Function<String, List<Machine>> byHealth;
    private final Predecessors predecessors;

    /**
     * @param draft what the spec would make now
     * @param unusable why there is no draft
     * @param good the last good revision, if its Secret is there
     */
    record Seen(
            MachineSet set,
            Map<String, Machine> machines,
            @Nullable Revision draft,
            @Nullable Verdict unusable,
            @Nullable Revision good,
            Holdings holdings,
            Pool pool) {}

    SetObserver(SetSurroundings world, SetDrafts drafts) {
        this.world = world;
        this.drafts = drafts;
        this.index = world.machines()
                .index(
                        "set",
                        machine -> MemberNames.setOf(Key.of(machine)).map(Key::toString).stream()
                                .toList());
        this.byHealth =
                world.machines().index("health", machine -> isUnhealthy(machine) ? List.of(UNHEALTHY) : List.of());
        this.predecessors = new Predecessors(world, drafts, this::cached);
    }

    List<Machine> cached(Key set) {
        return index.apply(set.toString());
    }

    List<Machine> live(Key set) {
        return world.machines()
                .live(
                        set.namespace(),
                        name -> name.startsWith(set.name())
                                && MemberNames.setOf(set.sibling(name))
                                        .filter(set::equals)
                                        .isPresent());
    }

    Seen observe(MachineSet set, List<Machine> machines, Instant watchedSince) {
        Instant now = world.clock().instant();
        MachineSetSpec spec = set.getSpec();
        SetState state = SetState.of(set);
        Draft drafted = drafts.of(set);
        Revision draft = drafted instanceof Draft.Usable usable ? usable.revision() : null;
        Revision good = Optional.ofNullable(state.good())
                .filter(id -> draft == null || !id.equals(draft.id()))
                .flatMap(id -> drafts.stored(secretOf(set, id)))
                .orElse(null);
        Map<String, Machine> byName = new HashMap<>();
        machines.forEach(machine -> byName.put(machine.getMetadata().getName(), machine));
        List<Member> members = machines.stream()
                .map(machine -> Members.of(
                        machine, world.nodeOf(machine).orElse(null), spec, world.operatorNodeBeside(machine)))
                .sorted(Comparator.comparing(Member::index))
                .toList();
        // The draft alone decides when it is usable: an account that the pool has left need not be readable for ever.
        List<Revision> places =
                Stream.of(draft, good).filter(Objects::nonNull).limit(1).toList();
        int replicas = requireNonNullElse(spec.replicas(), 0);
        Pool pool = new Pool(
                spec,
                replicas,
                Math.max(0, requireNonNullElse(set.getStatus().observedReplicas(), 0) - replicas),
                state,
                members,
                Math.max(
                        set.getStatus().nextIndex(),
                        members.isEmpty() ? 0 : members.get(members.size() - 1).index() + 1),
                draft == null ? null : draft.id(),
                zones(spec, draft, good),
                hold(set),
                census(set, byName),
                watchedSince,
                members.stream().anyMatch(member -> member.has(Member.Trait.HOSTS_OPERATOR)) && operatorIsCornered(),
                now);
        return new Seen(
                set,
                byName,
                draft,
                drafted instanceof Draft.Blocked blocked ? blocked.verdict() : null,
                good,
                Holdings.of(set, byName.keySet(), places, world.classOf(set), world.clouds(), now),
                pool);
    }

    static Key secretOf(MachineSet set, String revision) {
        return Key.of(set).sibling(Revisions.secretName(set, revision));
    }

    /** While two revisions are in play, a zone that both can launch in suits whichever is made. */
    private static List<String> zones(MachineSetSpec spec, @Nullable Revision draft, @Nullable Revision good) {
        List<String> zones = spec.chosenZones();
        for (Revision revision : Stream.of(draft, good).filter(Objects::nonNull).toList()) {
            List<String> offered = SetDrafts.zones(revision);
            List<String> common = zones.isEmpty()
                    ? offered
                    : zones.stream().filter(offered::contains).toList();
            zones = common.isEmpty() ? zones : common;
        }
        return zones;
    }

    private @Nullable Verdict hold(MachineSet set) {
        return Boolean.TRUE.equals(set.getSpec().rolling().paused())
                ? Verdict.waiting("RolloutPaused", "waiting for spec.rollout.paused to be unset")
                : predecessors.holding(set).orElse(null);
    }

    /**
     * Of the set's cluster alone, so that trouble in one holds up no repair in another. The others are counted only while
     * one of them is ill, or many pools would each go through every Machine.
     */
    private Pool.Census census(MachineSet set, Map<String, Machine> own) {
        Optional<Key> cluster =
                Targets.named(Key.of(set), set.getSpec().template().spec());
        Predicate<Machine> counts = machine -> {
            Machine namesake = own.get(machine.getMetadata().getName());
            boolean isOurs = namesake != null && Key.of(namesake).equals(Key.of(machine));
            return !isOurs
                    && machine.getStatus().nodeRef() != null
                    && !machine.isMarkedForDeletion()
                    && Targets.named(Key.of(machine), machine.getSpec()).equals(cluster);
        };
        if (byHealth.apply(UNHEALTHY).stream().noneMatch(counts)) {
            return Pool.Census.NOBODY;
        }
        List<Machine> others = world.machines().all().stream().filter(counts).toList();
        return new Pool.Census(others.size(), (int)
                others.stream().filter(SetObserver::isUnhealthy).count());
    }

    private static boolean isUnhealthy(Machine machine) {
        return machine.getStatus().phase() == MachinePhase.UNHEALTHY;
    }

    private boolean operatorIsCornered() {
        Node own = world.nodes().named(requireNonNull(world.operatorNode())).orElse(null);
        return own != null && world.nodes().all().stream().noneMatch(other -> isRefuge(other, own));
    }

    /** The operator's pod evidently tolerates the taints of the node that it is on. */
    private static boolean isRefuge(Node other, Node own) {
        return !other.getMetadata().getName().equals(own.getMetadata().getName())
                && !Boolean.TRUE.equals(other.getSpec().getUnschedulable())
                && NodeHealth.complaint(other).isEmpty()
                && other.getSpec().getTaints().stream()
                        .allMatch(taint -> taint.getEffect().equals("PreferNoSchedule")
                                || taint.getKey().equals("node-role.kubernetes.io/control-plane")
                                || own.getSpec().getTaints().contains(taint));
    }
}
