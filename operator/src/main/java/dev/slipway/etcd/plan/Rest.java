package dev.slipway.etcd.plan;

import dev.slipway.api.Verdict;
import java.time.Duration;

/** Nothing to do for now, and why. */
public record Rest(Verdict verdict, Duration lookAgain) implements Plan {
    /** For what etcd itself is about to do, of which no watch tells. */
    public static final Duration AT_ONCE = Duration.ofMillis(250);

    public static final Duration SOON = Duration.ofSeconds(2);
    public static final Duration SETTLED = Duration.ofSeconds(10);

    public static Rest waiting(String reason, String message, Duration lookAgain) {
        return new Rest(Verdict.waiting(reason, message), lookAgain);
    }

    static Rest stalled(String reason, String message) {
        return new Rest(Verdict.stalled(reason, message), SETTLED);
    }
}
