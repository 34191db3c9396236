package dev.slipway.machine.direct;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;

/** Notices that the laptop has slept, from a jump in the clock between two calls. */
final class Attendance {
    private static final Duration ASLEEP_AFTER = Duration.ofSeconds(30);

    private final InstantSource clock;
    private Instant since;
    private Instant last;

    Attendance(InstantSource clock) {
        this.clock = clock;
        since = clock.instant();
        last = since;
    }

    /** Returns when this process started, or last woke. */
    synchronized Instant since() {
        Instant now = clock.instant();
        if (now.isAfter(last.plus(ASLEEP_AFTER))) {
            since = now;
        }
        last = now;
        return since;
    }
}
