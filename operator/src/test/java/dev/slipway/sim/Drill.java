package dev.slipway.sim;

import java.util.List;
import java.util.function.Supplier;

/**
 * A workflow, and how much of it is run.
 *
 * @param start makes a new world each time
 * @param quick how many storms, and about how many crashes, it gets in an ordinary run
 * @param share how many storms it gets in the {@link LongRun}
 * @param pinned further storms for the ordinary run, each known to catch the removal of a guard
 */
public record Drill(String name, Supplier<Workflow> start, int quick, int share, List<Integer> pinned) {
    public Drill(String name, Supplier<Workflow> start, int quick, int share) {
        this(name, start, quick, share, List.of());
    }

    public Drill pinning(Integer... seeds) {
        return new Drill(name, start, quick, share, List.of(seeds));
    }

    Schedule schedule() {
        return new Schedule(start.get());
    }
}
