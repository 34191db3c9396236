package dev.slipway.sim;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;

/** Plays one workflow's schedules and counts them. It goes on after a failure, so that a run shows each kind that it met. */
final class Tally {
    private final WorkflowSuite suite;
    private final Drill drill;
    /** The properties that replay each failure, by its first line. */
    private final Map<String, List<String>> failures = new LinkedHashMap<>();

    private AssertionError first;
    private int crashes;
    private int storms;
    private int failed;
    private long nanos;

    /** Hears of each failure as it happens. */
    Consumer<String> onFailure = line -> {};

    /** Hears what happened in each schedule. */
    Consumer<List<String>> onStory = story -> {};

    Tally(WorkflowSuite suite, Drill drill) {
        this.suite = suite;
        this.drill = drill;
    }

    Drill drill() {
        return drill;
    }

    void crashAt(IntStream moments) {
        crashes += play("moment", moments.toArray(), Schedule::crashAt);
    }

    void weather(IntStream seeds) {
        storms += play("seed", seeds.toArray(), Schedule::weather);
    }

    void requireNoFailure() {
        if (first != null) {
            throw new AssertionError(failures + "; " + first.getMessage(), first.getCause());
        }
    }

    @Override
    public String toString() {
        return "%s: %d crashes, %d storms, %d failed, %.0f s"
                .formatted(drill.name(), crashes, storms, failed, nanos / 1e9);
    }

    private int play(String property, int[] numbers, ObjIntConsumer<Schedule> how) {
        long began = System.nanoTime();
        for (int number : numbers) {
            Schedule schedule = drill.schedule();
            try {
                how.accept(schedule, number);
            } catch (AssertionError | RuntimeException e) {
                fail("-D" + property + "=" + number, e);
            }
            onStory.accept(schedule.story);
        }
        nanos += System.nanoTime() - began;
        return numbers.length;
    }

    private void fail(String choice, Throwable cause) {
        String kind = requireNonNullElse(cause.getMessage(), "")
                .strip()
                .lines()
                .findFirst()
                .orElse(cause.toString());
        String replay = "replay with mvn -pl operator test -Dtest=%s -Dworkflow=%s %s"
                .formatted(suite.getClass().getSimpleName(), drill.name(), choice);
        failed++;
        failures.computeIfAbsent(kind, unused -> new ArrayList<>()).add(choice);
        first = first == null ? new AssertionError(replay, cause) : first;
        onFailure.accept("FAILED " + kind + "; " + replay);
    }
}
