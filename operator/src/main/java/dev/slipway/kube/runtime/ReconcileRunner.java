package dev.slipway.kube.runtime;

import static java.util.Objects.requireNonNullElse;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.slipway.api.Key;
import dev.slipway.api.ReadyState;
import dev.slipway.kube.ApiErrors;
import dev.slipway.kube.Controller;
import dev.slipway.kube.StaleException;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs one kind's reconciles. It backs off and reports those that keep failing, and notices when reconciles stop. */
public final class ReconcileRunner {
    static final Duration SOON = Duration.ofMillis(250);

    private static final Logger log = LoggerFactory.getLogger(ReconcileRunner.class);
    private static final Duration LONGEST_RETRY = Duration.ofSeconds(30);
    private static final Duration STUCK_AFTER = Duration.ofMinutes(10);
    private static final Duration OVERDUE_AFTER = Duration.ofMinutes(1);
    private static final int LOG_EVERY = 5;

    private final String kind;
    private final InstantSource clock;
    private final Predicate<Key> isWatched;
    private final BiConsumer<Key, ReadyState> report;
    private final Cache<Key, FailureStreak> failures =
            CacheBuilder.newBuilder().maximumSize(4096).build();
    private final Map<Key, Instant> running = new ConcurrentHashMap<>();
    private final Map<Key, Instant> due = new ConcurrentHashMap<>();
    private volatile @Nullable NextReconcile latest;

    private record NextReconcile(Key key, Instant due) {}

    /** @param heldUntil reporting a failure wakes the object, and an immediate reconcile could undo the report */
    private record FailureStreak(int inARow, Instant since, Instant heldUntil) {}

    /**
     * @param isWatched whether the work queue is still due to reconcile this object
     * @param report writes a Ready state into the object's status
     */
    public ReconcileRunner(
            String kind, InstantSource clock, Predicate<Key> isWatched, BiConsumer<Key, ReadyState> report) {
        this.kind = kind;
        this.clock = clock;
        this.isWatched = isWatched;
        this.report = report;
    }

    public Duration run(Key key, Controller controller) {
        Instant now = clock.instant();
        Instant heldUntil = failuresOf(key, now).heldUntil();
        if (now.isBefore(heldUntil)) {
            return Duration.between(now, heldUntil);
        }
        Duration delay = LONGEST_RETRY;
        running.put(key, now);
        due.put(key, now);
        try {
            delay = controller.reconcile(key);
            failures.invalidate(key);
        } catch (RuntimeException e) {
            delay = afterFailure(key, e);
        } finally {
            running.remove(key);
            Instant next = clock.instant().plus(delay);
            due.put(key, next);
            latest = new NextReconcile(key, next);
        }
        return delay;
    }

    /** Lists the objects whose reconcile should have ended a minute ago. A standby never reconciles, so it lists none. */
    List<Key> overdue() {
        Instant limit = clock.instant().minus(OVERDUE_AFTER);
        due.keySet().removeIf(isWatched.negate());
        return due.entrySet().stream()
                .filter(entry -> entry.getValue().isBefore(limit))
                .map(Map.Entry::getKey)
                .toList();
    }

    /** Describes a reconcile that does not end, or one that is long overdue while no other has run either. */
    Optional<String> problem() {
        Instant limit = clock.instant().minus(STUCK_AFTER);
        return running.entrySet().stream()
                .filter(entry -> entry.getValue().isBefore(limit))
                .map(entry -> "the reconcile of " + kind + " " + entry.getKey() + " that began at " + entry.getValue()
                        + " has not ended")
                .findFirst()
                .or(() -> Optional.ofNullable(latest)
                        .filter(next -> next.due().isBefore(limit) && isWatched.test(next.key()))
                        .map(next -> "the reconcile of " + kind + " " + next.key() + " that was due at " + next.due()
                                + " has not run"));
    }

    private FailureStreak failuresOf(Key key, Instant now) {
        return requireNonNullElse(failures.getIfPresent(key), new FailureStreak(0, now, now));
    }

    private Duration afterFailure(Key key, RuntimeException failure) {
        Instant now = clock.instant();
        FailureStreak before = failuresOf(key, now);
        int times = before.inARow() + 1;
        Duration delay = Collections.min(List.of(SOON.multipliedBy(1L << Math.min(times - 1, 10)), LONGEST_RETRY));
        if (!(failure instanceof StaleException)) {
            log.error("The reconcile of {} {} failed, and will be tried again", kind, key, failure);
        } else if (times % LOG_EVERY == 0) {
            log.warn(
                    "{} {}: a write was refused in {} reconciles in a row: {}", kind, key, times, failure.getMessage());
        }
        // The first failure may be a race that the next reconcile no longer meets.
        Optional<ReadyState> readyState = times == 1
                ? Optional.empty()
                : explain(failure, !now.isBefore(before.since().plus(OVERDUE_AFTER)));
        failures.put(key, new FailureStreak(times, before.since(), readyState.isPresent() ? now.plus(delay) : now));
        readyState.ifPresent(found -> report.accept(key, found));
        return delay;
    }

    private static Optional<ReadyState> explain(RuntimeException failure, boolean lasting) {
        if (failure instanceof KubernetesClientException refused && ApiErrors.isRefusal(refused)) {
            return Optional.of(ApiErrors.refusalOrThrow(refused));
        }
        if (failure instanceof KubernetesClientException || failure instanceof StaleException) {
            String cause =
                    failure instanceof KubernetesClientException api ? ApiErrors.describe(api) : failure.getMessage();
            return Optional.of(ReadyState.overdue("requests to Kubernetes have failed for over a minute: " + cause))
                    .filter(unused -> lasting);
        }
        // The exception's message is left out, because a library may have quoted a secret in it.
        String place = Stream.of(failure.getStackTrace())
                .filter(frame -> frame.getClassName().startsWith("dev.slipway."))
                .map(frame -> " at " + frame.getFileName() + ":" + frame.getLineNumber())
                .findFirst()
                .orElse("");
        return Optional.of(ReadyState.stalled(
                "InternalError",
                "Slipway keeps failing on this object with "
                        + failure.getClass().getSimpleName() + place
                        + ". This is a bug: report it, with the stack trace from the operator's log"));
    }
}
