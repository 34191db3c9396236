package dev.slipway.lab.e2e.support;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ThrowingRunnable;

/** Waits for assertions. The limits are generous, since they only decide how soon a failure is reported. */
public final class Waits {
    private static final Duration PATIENCE = Duration.ofMinutes(3);

    private Waits() {}

    public static void eventually(ThrowingRunnable assertion) {
        eventually(Duration.ZERO, assertion);
    }

    /** @param expected how long the scenario itself takes */
    public static void eventually(Duration expected, ThrowingRunnable assertion) {
        polling().atMost(PATIENCE.plus(expected)).untilAsserted(assertion);
    }

    /** Returns the first value that the reader gives without failing an assertion. */
    public static <T> T eventuallyGet(Supplier<T> reader) {
        AtomicReference<T> value = new AtomicReference<>();
        eventually(() -> value.set(reader.get()));
        return value.get();
    }

    /** Fails as soon as the assertion does. */
    public static void throughout(Duration time, Runnable assertion) {
        Instant end = Instant.now().plus(time);
        polling().atMost(PATIENCE.plus(time)).until(() -> {
            assertion.run();
            return Instant.now().isAfter(end);
        });
    }

    private static ConditionFactory polling() {
        return await().pollInSameThread()
                .dontCatchUncaughtExceptions()
                .pollDelay(Duration.ZERO)
                .pollInterval((count, previous) -> Duration.ofMillis(Math.min(1000, 150L * count)));
    }
}
