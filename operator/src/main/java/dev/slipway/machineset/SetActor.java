package dev.slipway.machineset;

import static java.util.Objects.requireNonNull;

import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSet;
import dev.slipway.api.Names;
import dev.slipway.cloud.Instance;
import dev.slipway.kube.Json;
import dev.slipway.kube.MergePatch;
import dev.slipway.nodeclass.Revision;
import dev.slipway.nodeclass.Revisions;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Carries out a {@link Decision}. */
final class SetActor {
    private final SetSurroundings world;
    private final Removals removals;

    SetActor(SetSurroundings world) {
        this.world = world;
        this.removals = new Removals(world);
    }

    /** Stores the state first, with any revision that is about to get a Secret, so that no crash loses track of either. */
    Removals.Outcome carryOut(SetObserver.Seen seen, Decision decision) {
        Removals.Outcome outcome = removals.carryOut(saveState(seen, decision), seen.machines(), decision.removals());
        MachineSet set = outcome.set();
        for (Member member : decision.reboots()) {
            String now = seen.pool().now().truncatedTo(ChronoUnit.SECONDS).toString();
            world.machines()
                    .patch(
                            requireNonNull(seen.machines().get(member.name())),
                            new MergePatch().annotation(Names.REBOOT, now));
            world.events().warning(set, "Rebooting", member.describe());
        }
        // The additions count on the room that every removal makes.
        if (outcome.missed().isEmpty()) {
            add(set, seen, decision.additions());
        }
        return outcome;
    }

    private void add(MachineSet set, SetObserver.Seen seen, List<Decision.Addition> additions) {
        Upkeep upkeep = new Upkeep(set);
        Map<String, Revision> launchable = new HashMap<>();
        for (Decision.Addition addition : additions) {
            Revision revision = launchable.computeIfAbsent(addition.revision(), id -> launchable(seen, id));
            String className = requireNonNull(SetState.of(set).stored().get(addition.revision()));
            // A name that is taken means that somebody else is filling the pool: the exception ends the pass.
            world.machines().create(upkeep.create(addition, revision, className));
        }
        if (!additions.isEmpty()) {
            world.events().normal(set, "Creating", describe(set, additions));
        }
    }

    void adopt(MachineSet set, List<Instance> unclaimed) {
        Upkeep upkeep = new Upkeep(set);
        for (Instance instance : unclaimed) {
            Machine machine = upkeep.adopt(instance);
            world.machines().create(machine);
            world.events()
                    .normal(
                            set,
                            "Adopting",
                            "instance " + instance.id() + " as Machine "
                                    + machine.getMetadata().getName());
        }
    }

    /** The revisions that no Machine has and that the pool will not launch. Trust the answer only for a live snapshot. */
    static Set<String> unused(SetObserver.Seen seen, Course course) {
        Set<String> unused = new TreeSet<>(course.state().stored().keySet());
        Stream.concat(
                        Stream.of(course.wanted(), course.state().good()),
                        seen.pool().members().stream().map(Member::revision))
                .filter(Objects::nonNull)
                .forEach(unused::remove);
        return unused;
    }

    private MachineSet saveState(SetObserver.Seen seen, Decision decision) {
        MachineSet set = seen.set();
        SetState state = decision.course().state();
        Map<String, String> stored = new TreeMap<>(state.stored());
        for (String revision : unused(seen, decision.course())) {
            world.revisions().delete(SetObserver.secretOf(set, revision));
            stored.remove(revision);
        }
        for (Member member : seen.pool().members()) {
            if (!member.revision().isEmpty() && !stored.containsKey(member.revision())) {
                stored.put(
                        member.revision(),
                        requireNonNull(seen.machines().get(member.name()))
                                .getSpec()
                                .nodeClassName());
            }
        }
        decision.additions()
                .forEach(addition -> stored.putIfAbsent(
                        addition.revision(), set.getSpec().template().spec().nodeClassName()));
        SetState after = state.storing(stored);
        return after.equals(seen.pool().state())
                ? set
                : world.sets().patch(set, new MergePatch().annotation(Names.SET_STATE, Json.write(after)));
    }

    /** A revision whose Secret is lost is made again under its old ID, if the spec still stands for it. */
    private Revision launchable(SetObserver.Seen seen, String id) {
        Key secret = SetObserver.secretOf(seen.set(), id);
        Optional<Revisions.Stored> stored = world.revisions().reload(secret);
        if (stored.isPresent()) {
            return stored.get().revision();
        }
        Revision draft = seen.draft();
        if (draft == null || !Revision.inputsOf(draft.id()).equals(Revision.inputsOf(id))) {
            throw new InvalidInputException(
                    "Secret " + secret,
                    "holds the last good revision, and is gone; restore it, or revert the edit that followed it");
        }
        if (!draft.id().equals(id)) {
            world.events()
                    .warning(
                            seen.set(),
                            "RevisionRemade",
                            "Secret " + secret + " was gone, and is made again from the class as it resolves now");
        }
        return world.revisions().store(seen.set(), SetDrafts.renamed(draft, id)).revision();
    }

    private static String describe(MachineSet set, List<Decision.Addition> additions) {
        Decision.Addition first = additions.get(0);
        return "Machine " + MemberNames.of(Key.of(set), first.index()) + " of revision " + first.revision()
                + (additions.size() == 1 ? "" : ", and " + (additions.size() - 1) + " more");
    }
}
