package dev.slipway.kube;

import dev.slipway.api.Key;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs one kind's passes. It spaces out those that keep finding their object stale, and notices when passes stop. */
final class Passes {
    static final Duration SOON = Duration.ofMillis(250);

    private static final Logger log = LoggerFactory.getLogger(Passes.class);
    private static final Duration LONGEST_RETRY = Duration.ofSeconds(30);
    private static final Duration PATIENCE = Duration.ofMinutes(10);
    private static final int STALE_TOO_OFTEN = 5;

    private final String kind;
    private final InstantSource clock;
    private final Predicate<Key> isWatched;
    private final Recent<Key, Integer> staleInARow = new Recent<>(4096);
    private final Map<Key, Instant> running = new ConcurrentHashMap<>();
    private volatile @Nullable Appointment latest;

    private record Appointment(Key key, Instant due) {}

    /** @param isWatched whether the work queue still owes this object its next pass */
    Passes(String kind, InstantSource clock, Predicate<Key> isWatched) {
        this.kind = kind;
        this.clock = clock;
        this.isWatched = isWatched;
    }

    /** @return when to look again */
    Duration run(Key key, Controller controller) {
        Duration delay = LONGEST_RETRY;
        running.put(key, clock.instant());
        try {
            delay = controller.reconcile(key);
            staleInARow.remove(key);
        } catch (StaleException e) {
            delay = afterStale(key, e);
        } finally {
            running.remove(key);
            latest = new Appointment(key, clock.instant().plus(delay));
        }
        return delay;
    }

    /** Names a pass that does not end, or one that is long overdue while no other has run either. */
    Optional<String> trouble() {
        Instant limit = clock.instant().minus(PATIENCE);
        return running.entrySet().stream()
                .filter(pass -> pass.getValue().isBefore(limit))
                .map(pass -> "the pass over " + kind + " " + pass.getKey() + " that began at " + pass.getValue()
                        + " has not ended")
                .findFirst()
                .or(() -> Optional.ofNullable(latest)
                        .filter(next -> next.due().isBefore(limit) && isWatched.test(next.key()))
                        .map(next -> "the pass over " + kind + " " + next.key() + " that was due at " + next.due()
                                + " has not run"));
    }

    private Duration afterStale(Key key, StaleException failure) {
        int times = staleInARow.get(key).orElse(0) + 1;
        staleInARow.put(key, times);
        if (times % STALE_TOO_OFTEN == 0) {
            log.warn("{} {}: a write was refused in {} passes in a row: {}", kind, key, times, failure.getMessage());
        }
        return Collections.min(List.of(SOON.multipliedBy(1L << Math.min(times - 1, 10)), LONGEST_RETRY));
    }
}
