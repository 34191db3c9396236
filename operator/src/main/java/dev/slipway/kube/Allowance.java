package dev.slipway.kube;

import java.time.Duration;
import java.time.Instant;

/** A token bucket for writes that are worth making only while there are few of them. It never blocks. */
public final class Allowance {
    private final Duration interval;
    private final Duration depth;
    private Instant spentUntil = Instant.EPOCH;

    public Allowance(int burst, Duration interval) {
        this.interval = interval;
        this.depth = interval.multipliedBy(burst);
    }

    public synchronized boolean take(Instant now) {
        Instant next = (spentUntil.isAfter(now) ? spentUntil : now).plus(interval);
        if (next.isAfter(now.plus(depth))) {
            return false;
        }
        spentUntil = next;
        return true;
    }
}
