package dev.slipway.lab.fault;

import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A fault from its injection until it is cleared. */
public final class ActiveFault {
    private final int id;
    private final Fault fault;
    private final Map<String, TokenBucket> buckets = new ConcurrentHashMap<>();
    private int hits;
    private volatile boolean cleared;

    ActiveFault(int id, Fault fault) {
        this.id = id;
        this.fault = fault;
    }

    public Fault fault() {
        return fault;
    }

    public boolean isCleared() {
        return cleared;
    }

    public synchronized FaultStatus status() {
        return new FaultStatus(id, fault, hits);
    }

    /** Uses up one of the fault's count, if it matches and has any left. */
    public synchronized boolean strike(Subject subject) {
        Integer count = fault.count();
        if (!fault.matches(subject) || (count != null && hits >= count)) {
            return false;
        }
        hits++;
        return true;
    }

    boolean hasToken(String bucket, RateLimit limit, Instant now) {
        return buckets.computeIfAbsent(bucket, key -> new TokenBucket(limit, now))
                .take(now);
    }

    void clear() {
        cleared = true;
    }
}
