package dev.slipway.cloud;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Where one account was lately refused for want of capacity or quota, so that every Machine need not find out for itself. */
public final class Shortages {
    static final Duration REMEMBERED_FOR = Duration.ofMinutes(3);

    private final InstantSource clock;
    private final Map<Placement, Instant> refusedAt = new ConcurrentHashMap<>();

    Shortages(InstantSource clock) {
        this.clock = clock;
    }

    public void note(Placement placement) {
        refusedAt.put(placement, clock.instant());
    }

    void clear(Placement placement) {
        refusedAt.remove(placement);
    }

    /** Each with the time of its latest refusal. */
    public Map<Placement, Instant> recent() {
        Instant forgotten = clock.instant().minus(REMEMBERED_FOR);
        refusedAt.values().removeIf(time -> time.isBefore(forgotten));
        return Map.copyOf(refusedAt);
    }
}
