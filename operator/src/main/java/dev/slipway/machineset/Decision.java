package dev.slipway.machineset;

import dev.slipway.api.Verdict;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one pass does to a pool. The state is stored before anything else is done.
 *
 * @param obstacle what keeps the pool from doing more
 */
record Decision(
        Course course,
        List<Removal> removals,
        List<Member> reboots,
        List<Addition> additions,
        @Nullable Verdict obstacle) {

    record Addition(int index, String revision, String zone) {}

    /** @param keep whether to hold its instance for debugging */
    record Removal(Member member, Cause cause, boolean keep) {}

    enum Cause {
        SCALE_IN("the pool is scaling in"),
        FAILED("it has failed"),
        INTERRUPTED("the cloud is taking its instance away"),
        UNWANTED("it has not launched, and another zone or revision is wanted"),
        UNHEALTHY("it stayed unhealthy"),
        STALE("it is out of date");

        final String words;

        Cause(String words) {
            this.words = words;
        }
    }

    boolean changesMachines() {
        return !removals.isEmpty() || !reboots.isEmpty() || !additions.isEmpty();
    }
}
