package dev.slipway.sim;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/** One run of a workflow, with one crash or through one storm. The same number gives the same run. */
final class Schedule {
    private static final Duration CONVERGES_WITHIN = Duration.ofMinutes(45);
    private static final Duration SILENCE = Duration.ofMinutes(3);

    /** What happened, for whoever replays a failure. */
    final List<String> story = new ArrayList<>();

    private final Workflow workflow;
    private final World world;
    private final Runnable ownInvariant;
    private final DataInvariants data;
    private final StatusInvariants statuses;
    private Storm storm;
    private Instant lastEffect;

    Schedule(Workflow workflow) {
        this.workflow = workflow;
        this.world = workflow.world();
        this.ownInvariant = world.invariant;
        this.data = new DataInvariants(world);
        this.statuses = new StatusInvariants(world);
        this.lastEffect = world.clock.instant();
        world.invariant = this::check;

        world.effects.witness = effect -> {
            tell((world.deposedLeaderActs() ? "(deposed) " : "") + effect);
            lastEffect = world.clock.instant();
            data.after(effect);
            check();
        };
    }

    /** Plays it with no fault. */
    int countMoments() {
        int before = world.effects.moments;
        play();
        return world.effects.moments - before;
    }

    void crashAt(int moment) {
        world.effects.crashAt(moment);
        play();
        Invariants.require(!world.effects.crashIsPending(), "the workflow ended before that moment");
    }

    void weather(long seed) {
        storm = new Storm(workflow, seed, this::tell);
        world.effects.weather = storm;
        play();
    }

    private void play() {
        List<Workflow.Act> acts = workflow.acts();
        for (int next = 1; next <= acts.size(); next++) {
            Workflow.Act act = acts.get(next - 1);
            boolean last = next == acts.size();
            tell("the user's act " + next);
            act.edit().run();
            await(
                    "act " + next + " is never done",
                    () -> act.isDone().getAsBoolean() || (!last && storm != null && storm.hurriesTheUser()));
        }
        await(
                "it never falls silent",
                () -> (storm == null || storm.isOver())
                        && !world.clock.instant().isBefore(lastEffect.plus(SILENCE))
                        && acts.get(acts.size() - 1).isDone().getAsBoolean());
        Invariants.checkNothingIsLeftOver(world);
        // One leader can make a token just after the other has revoked it. That one is left to expire.
        if (storm == null || !storm.hadTwoLeaders()) {
            Invariants.checkNoCredentialIsLeft(world);
        }
    }

    private void await(String otherwise, BooleanSupplier done) {
        Instant deadline = world.clock.instant().plus(CONVERGES_WITHIN);
        do {
            if (world.clock.instant().isAfter(deadline)) {
                throw new AssertionError(otherwise + "\n" + Invariants.describe(world));
            }
            if (storm != null) {
                storm.beginSecond();
            }
            data.beforeSecond();
            world.run(Duration.ofSeconds(1));
            if (storm == null || !storm.hidesTheApi()) {
                statuses.afterSecond();
            }
        } while (!done.getAsBoolean());
    }

    private void check() {
        ownInvariant.run();
        Invariants.checkEachInstanceHasAMachine(world);
        // One leader can be refused where the other is served. That instance is terminated, which the end shows.
        if (storm == null || !storm.hadTwoLeaders() || !storm.troubles.contains(Storm.Trouble.NO_CAPACITY)) {
            Invariants.checkNoMachineHasTwoInstances(world);
        }
        workflow.check();
    }

    private void tell(String line) {
        story.add(LocalTime.ofInstant(world.clock.instant(), ZoneOffset.UTC) + " " + line);
    }
}
