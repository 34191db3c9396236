package dev.slipway.sim;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Interrupts each of a controller's workflows. docs/simulation.md has the properties that choose the schedules. */
public abstract class WorkflowSuite {
    private final int quick;

    private final Integer schedules = Integer.getInteger("schedules");
    private final Integer seed = Integer.getInteger("seed");
    private final Integer moment = Integer.getInteger("moment");

    /** @param quick how many storms, and about how many crashes, each workflow gets in an ordinary run */
    protected WorkflowSuite(int quick) {
        this.quick = quick;
    }

    /** By name. Each call must make a new world. */
    protected abstract Map<String, Supplier<Workflow>> workflows();

    @TestFactory
    Stream<DynamicTest> survivesACrashBeforeOrAfterAnyEffect() {
        return each(name -> {
            if (moment != null) {
                run(name, "moment", IntStream.of(moment), Schedule::crashAt);
            } else if (seed == null) {
                Schedule clean = new Schedule(workflows().get(name).get());
                int moments = clean.countMoments();
                // An odd stride reaches both sides of the effects.
                int stride = schedules == null ? (moments / quick) | 1 : 1;
                run(
                        name,
                        "moment",
                        IntStream.iterate(stride / 2, at -> at < moments, at -> at + stride),
                        Schedule::crashAt);
            }
        });
    }

    @TestFactory
    Stream<DynamicTest> survivesStorms() {
        int first = requireNonNullElse(seed, 0);
        int count = requireNonNullElse(schedules, seed == null ? quick : 1);
        return each(name ->
                run(name, "seed", IntStream.range(first, moment == null ? first + count : first), Schedule::weather));
    }

    @TestFactory
    Stream<DynamicTest> aSeedReplays() {
        return each(name -> assertThat(storyOf(name)).isNotEmpty().isEqualTo(storyOf(name)))
                .limit(1);
    }

    private List<String> storyOf(String name) {
        Schedule schedule = new Schedule(workflows().get(name).get());
        schedule.weather(3);
        return schedule.story;
    }

    private Stream<DynamicTest> each(Consumer<String> test) {
        return workflows().keySet().stream()
                .filter(name -> name.matches(System.getProperty("workflow", ".*")))
                .sorted()
                .map(name -> DynamicTest.dynamicTest(name, () -> test.accept(name)));
    }

    /** Goes on after a failure, so that a long run shows each kind that it met. */
    private void run(String name, String property, IntStream numbers, ObjIntConsumer<Schedule> play) {
        Map<String, List<Integer>> failures = new LinkedHashMap<>();
        List<Throwable> causes = new ArrayList<>();
        int[] chosen = numbers.toArray();
        long began = System.nanoTime();
        for (int number : chosen) {
            Schedule schedule = new Schedule(workflows().get(name).get());
            try {
                play.accept(schedule, number);
            } catch (AssertionError | RuntimeException e) {
                causes.add(e);
                failures.computeIfAbsent(
                                e.toString().strip().lines().findFirst().orElseThrow(), unused -> new ArrayList<>())
                        .add(number);
            }
            if (chosen.length == 1) {
                schedule.story.forEach(System.out::println);
            }
        }
        if (schedules != null) {
            System.out.printf(
                    "%s: %d schedules by %s in %.1f s, %d failed%n",
                    name, chosen.length, property, (System.nanoTime() - began) / 1e9, causes.size());
        }
        if (!failures.isEmpty()) {
            throw new AssertionError(
                    failures
                            + "; replay with mvn -pl operator test -Dtest=%s -Dworkflow=%s -D%s=%d"
                                    .formatted(
                                            getClass().getSimpleName(),
                                            name,
                                            property,
                                            failures.values().iterator().next().get(0)),
                    causes.get(0));
        }
    }
}
