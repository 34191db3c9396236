package dev.slipway.sim;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Interrupts each of a controller's workflows. docs/simulation.md has the properties that choose the schedules. */
public abstract class WorkflowSuite {
    private final Integer seed = Integer.getInteger("seed");
    private final Integer moment = Integer.getInteger("moment");

    protected abstract List<Drill> drills();

    @TestFactory
    Stream<DynamicTest> survivesACrashBeforeOrAfterAnyEffect() {
        return each((drill, tally) -> {
            if (moment != null) {
                tally.crashAt(IntStream.of(moment));
            } else if (seed == null) {
                int moments = drill.schedule().countMoments();
                // An odd stride reaches both sides of the effects.
                int stride = (moments / drill.quick()) | 1;
                tally.crashAt(IntStream.iterate(stride / 2, at -> at < moments, at -> at + stride));
            }
        });
    }

    @TestFactory
    Stream<DynamicTest> survivesStorms() {
        return each((drill, tally) -> {
            if (seed != null) {
                tally.weather(IntStream.of(seed));
            } else if (moment == null) {
                tally.weather(IntStream.concat(
                        IntStream.range(0, drill.quick()),
                        drill.pinned().stream().mapToInt(Integer::intValue)));
            }
        });
    }

    @TestFactory
    Stream<DynamicTest> aSeedReplays() {
        return each((drill, tally) -> {
                    List<List<String>> stories = new ArrayList<>();
                    tally.onStory = stories::add;
                    tally.weather(IntStream.of(3, 3));
                    assertThat(stories.get(0)).isNotEmpty().isEqualTo(stories.get(1));
                })
                .limit(seed == null && moment == null ? 1 : 0);
    }

    /** One for each workflow that is asked for. */
    Stream<Tally> tallies() {
        return drills().stream()
                .filter(drill -> drill.name().matches(System.getProperty("workflow", ".*")))
                .map(drill -> new Tally(this, drill));
    }

    private Stream<DynamicTest> each(BiConsumer<Drill, Tally> test) {
        return tallies()
                .map(tally -> DynamicTest.dynamicTest(tally.drill().name(), () -> {
                    if (seed != null || moment != null) {
                        tally.onStory = story -> story.forEach(System.out::println);
                    }
                    test.accept(tally.drill(), tally);
                    tally.requireNoFailure();
                }));
    }
}
