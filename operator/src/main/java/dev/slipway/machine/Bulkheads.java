package dev.slipway.machine;

import dev.slipway.api.Key;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Keeps one Cluster's Machines from taking every reconciler's thread. A pass calls its cluster's API, and a cluster that
 * falls silent is known to be unreachable only once a call has timed out.
 */
final class Bulkheads {
    static final int PASSES_AT_ONCE = 5;
    private static final long PATIENCE_MILLIS = 500;

    private final Map<Key, Bulkhead> byCluster = new ConcurrentHashMap<>();

    private static final class Bulkhead {
        final Semaphore room = new Semaphore(PASSES_AT_ONCE);

        /** Whether no pass has ended since one was turned away. */
        volatile boolean jammed;
    }

    Duration run(Key cluster, Supplier<Duration> pass) {
        Bulkhead bulkhead = byCluster.computeIfAbsent(cluster, unused -> new Bulkhead());
        if (!enter(bulkhead)) {
            bulkhead.jammed = true;
            return Rest.SOON;
        }
        try {
            return pass.get();
        } finally {
            bulkhead.jammed = false;
            bulkhead.room.release();
        }
    }

    void forget(Key cluster) {
        byCluster.remove(cluster);
    }

    private static boolean enter(Bulkhead bulkhead) {
        try {
            return bulkhead.room.tryAcquire(bulkhead.jammed ? 0 : PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
