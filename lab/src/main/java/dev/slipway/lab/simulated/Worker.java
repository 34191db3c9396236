package dev.slipway.lab.simulated;

import dev.slipway.lab.core.Timers;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;

/** Runs one task on a shared pool, never twice at once: when woken, and after the delay that it last returned. */
final class Worker {
    private final Timers pool;
    private final Supplier<Optional<Duration>> task;
    private Runnable cancel = () -> {};
    private boolean running;
    private boolean wokenMeanwhile;
    private boolean due;

    Worker(Timers pool, Supplier<Optional<Duration>> task) {
        this.pool = pool;
        this.task = task;
    }

    synchronized void wake() {
        if (running) {
            wokenMeanwhile = true;
        } else if (!due) {
            due = true;
            schedule(Duration.ZERO);
        }
    }

    private void schedule(Duration delay) {
        cancel.run();
        cancel = pool.after(delay, this::run);
    }

    private void run() {
        if (begin()) {
            Optional<Duration> next = Optional.empty();
            try {
                next = task.get();
            } finally {
                end(next);
            }
        }
    }

    private synchronized boolean begin() {
        if (running) {
            wokenMeanwhile = true;
            return false;
        }
        running = true;
        due = false;
        return true;
    }

    private synchronized void end(Optional<Duration> next) {
        running = false;
        if (wokenMeanwhile) {
            wokenMeanwhile = false;
            wake();
        } else {
            next.ifPresent(this::schedule);
        }
    }
}
