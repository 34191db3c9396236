package dev.slipway.api;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** An object's Ready, Reconciling and Stalled conditions as one value, so that no two of them can both be True. */
public record ReadyState(State state, String reason, String message, List<Risk> risks) {

    public enum State {
        READY,
        RECONCILING,
        STALLED
    }

    public ReadyState {
        message = Formats.shorten(message, Condition.MESSAGE_LIMIT);
    }

    public ReadyState(State state, String reason, String message) {
        this(state, reason, message, List.of());
    }

    /** When two risks have the same type, the earlier one stays. */
    public ReadyState withRisks(List<Risk> more) {
        Map<String, Risk> byType = new TreeMap<>();
        Stream.concat(risks.stream(), more.stream()).forEach(risk -> byType.putIfAbsent(risk.type(), risk));
        return new ReadyState(state, reason, message, List.copyOf(byType.values()));
    }

    public static ReadyState ready(String reason, String message) {
        return new ReadyState(State.READY, reason, message);
    }

    /** Slipway expects the object to become Ready without help. */
    public static ReadyState waiting(String reason, String message) {
        return new ReadyState(State.RECONCILING, reason, message);
    }

    public static ReadyState waiting(Reason reason, String message) {
        return waiting(reason.value(), message);
    }

    public static ReadyState stalled(Reason reason, String message) {
        return stalled(reason.value(), message);
    }

    /** The object cannot become Ready until a person acts. */
    public static ReadyState stalled(String reason, String message) {
        return new ReadyState(State.STALLED, reason, message);
    }

    /** Nothing has been checked lately, so Ready is Unknown. */
    public static ReadyState overdue(String message) {
        return waiting(Reason.CHECK_OVERDUE, message);
    }

    public static ReadyState invalid(List<Problem> problems) {
        // The operator's own flags are named only where its cluster does not publish what they would say.
        boolean ofFlags = problems.stream().anyMatch(problem -> problem.field().startsWith("--"));
        return stalled(ofFlags ? "ClusterNotDiscovered" : "InvalidSpec", Problem.describe(problems));
    }

    public static ReadyState paused() {
        return waiting(Reason.PAUSED, "waiting for the annotation " + Names.PAUSED + " to be removed");
    }

    public static Optional<ReadyState> of(List<Condition> conditions) {
        State unready = Condition.isTrue(conditions, Condition.STALLED) ? State.STALLED : State.RECONCILING;
        return Condition.find(conditions, Condition.READY)
                .map(ready ->
                        new ReadyState(ready.statusIsTrue() ? State.READY : unready, ready.reason(), ready.message()));
    }

    public boolean is(Reason... reasons) {
        return Reason.isAny(reason, reasons);
    }

    public List<Condition> toConditions(List<Condition> previous, long generation, Instant now) {
        List<Condition> conditions = new ArrayList<>(List.of(
                condition(Condition.READY, State.READY, previous, generation, now),
                condition(Condition.RECONCILING, State.RECONCILING, previous, generation, now),
                condition(Condition.STALLED, State.STALLED, previous, generation, now)));
        for (Risk risk : risks) {
            String since = since(previous, risk.type(), "True", now);
            conditions.add(new Condition(risk.type(), "True", risk.reason(), risk.message(), since, generation));
        }
        return List.copyOf(conditions);
    }

    private Condition condition(String type, State trueIn, List<Condition> previous, long generation, Instant now) {
        String status =
                state == trueIn ? "True" : trueIn == State.READY && is(Reason.CHECK_OVERDUE) ? "Unknown" : "False";
        boolean explained = state == trueIn || trueIn == State.READY;
        return new Condition(
                type, status, reason, explained ? message : "", since(previous, type, status, now), generation);
    }

    private static String since(List<Condition> previous, String type, String status, Instant now) {
        return Condition.find(previous, type)
                .filter(old -> old.status().equals(status))
                .map(Condition::lastTransitionTime)
                .orElseGet(() -> now.truncatedTo(ChronoUnit.SECONDS).toString());
    }
}
