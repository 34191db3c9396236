package dev.slipway.kube.local;

import dev.slipway.api.Key;
import dev.slipway.kube.Controller;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Predicate;

/** Reconciles each key when it is woken or due, and never twice at once. */
final class WorkQueue {
    private static final Duration AFTER_ERROR = Duration.ofSeconds(5);

    private final Executor executor;
    private final InstantSource clock;
    private final Predicate<Key> isWanted;
    private final Controller controller;
    private final Map<Key, Instant> due = new HashMap<>();
    private final Set<Key> running = new HashSet<>();

    WorkQueue(Executor executor, InstantSource clock, Predicate<Key> isWanted, Controller controller) {
        this.executor = executor;
        this.clock = clock;
        this.isWanted = isWanted;
        this.controller = controller;
    }

    synchronized void wake(Key key) {
        due.put(key, Instant.MIN);
    }

    /** Starts the reconciles that are due. */
    synchronized void tick() {
        Instant now = clock.instant();
        for (Key key : Set.copyOf(due.keySet())) {
            if (!due.getOrDefault(key, now).isAfter(now) && !running.contains(key)) {
                due.remove(key);
                if (isWanted.test(key)) {
                    running.add(key);
                    executor.execute(() -> reconcile(key));
                }
            }
        }
    }

    private void reconcile(Key key) {
        Duration delay = AFTER_ERROR;
        try {
            delay = controller.reconcile(key);
        } finally {
            finished(key, delay);
        }
    }

    private synchronized void finished(Key key, Duration delay) {
        running.remove(key);
        due.putIfAbsent(key, clock.instant().plus(delay));
    }
}
