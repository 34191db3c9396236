package dev.slipway.cli.move;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.function.BooleanSupplier;

final class Polling {
    private static final Duration PAUSE = Duration.ofMillis(300);

    private Polling() {}

    /** Returns false if the condition has not come true in that time. */
    static boolean until(Duration limit, BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - start > limit.toNanos()) {
                return false;
            }
            Uninterruptibles.sleepUninterruptibly(PAUSE);
        }
        return true;
    }
}
