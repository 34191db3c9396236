package dev.slipway.api;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;

/** Where an object stands. It becomes the three conditions, so Reconciling and Stalled can never both be true. */
public record Verdict(State state, String reason, String message) {
    private static final int MESSAGE_LIMIT = 4096;

    public enum State {
        READY,
        RECONCILING,
        STALLED
    }

    public Verdict {
        message = Formats.shorten(message, MESSAGE_LIMIT);
    }

    public static Verdict ready(String reason, String message) {
        return new Verdict(State.READY, reason, message);
    }

    /** Slipway expects to get there without help. */
    public static Verdict waiting(String reason, String message) {
        return new Verdict(State.RECONCILING, reason, message);
    }

    /** Somebody has to act. */
    public static Verdict stalled(String reason, String message) {
        return new Verdict(State.STALLED, reason, message);
    }

    public static Verdict invalid(List<Problem> problems) {
        return stalled("InvalidSpec", Problem.describe(problems));
    }

    public static Verdict paused() {
        return waiting("Paused", "waiting for the annotation " + Names.PAUSED + " to be removed");
    }

    public static Optional<Verdict> of(List<Condition> conditions) {
        State unready = Condition.isTrue(conditions, Condition.STALLED) ? State.STALLED : State.RECONCILING;
        return Condition.find(conditions, Condition.READY)
                .map(ready -> new Verdict(ready.holds() ? State.READY : unready, ready.reason(), ready.message()));
    }

    public List<Condition> toConditions(List<Condition> previous, long generation, Instant now) {
        return List.of(
                condition(Condition.READY, State.READY, previous, generation, now),
                condition(Condition.RECONCILING, State.RECONCILING, previous, generation, now),
                condition(Condition.STALLED, State.STALLED, previous, generation, now));
    }

    private Condition condition(String type, State trueIn, List<Condition> previous, long generation, Instant now) {
        boolean holds = state == trueIn;
        String since = Condition.find(previous, type)
                .filter(old -> old.holds() == holds)
                .map(Condition::lastTransitionTime)
                .orElseGet(() -> now.truncatedTo(ChronoUnit.SECONDS).toString());
        boolean explained = holds || trueIn == State.READY;
        return new Condition(type, holds ? "True" : "False", reason, explained ? message : "", since, generation);
    }
}
