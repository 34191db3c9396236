package dev.slipway.kube;

import dev.slipway.api.Key;
import dev.slipway.api.Verdict;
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

/** Runs one kind's passes. It spaces out and reports those that keep failing, and notices when passes stop. */
final class Passes {
    static final Duration SOON = Duration.ofMillis(250);

    private static final Logger log = LoggerFactory.getLogger(Passes.class);
    private static final Duration LONGEST_RETRY = Duration.ofSeconds(30);
    private static final Duration PATIENCE = Duration.ofMinutes(10);
    private static final Duration OVERDUE_AFTER = Duration.ofMinutes(1);
    private static final int LOG_EVERY = 5;

    private final String kind;
    private final InstantSource clock;
    private final Predicate<Key> isWatched;
    private final BiConsumer<Key, Verdict> report;
    private final Recent<Key, Failures> failures = new Recent<>(4096);
    private final Map<Key, Instant> running = new ConcurrentHashMap<>();
    private final Map<Key, Instant> due = new ConcurrentHashMap<>();
    private volatile @Nullable Appointment latest;

    private record Appointment(Key key, Instant due) {}

    /** @param heldUntil a report wakes the object, and a pass that followed at once could undo the report and fail again */
    private record Failures(int inARow, Instant since, Instant heldUntil) {}

    /**
     * @param isWatched whether the work queue still owes this object its next pass
     * @param report puts a verdict into the object's status
     */
    Passes(String kind, InstantSource clock, Predicate<Key> isWatched, BiConsumer<Key, Verdict> report) {
        this.kind = kind;
        this.clock = clock;
        this.isWatched = isWatched;
        this.report = report;
    }

    /** @return when to look again */
    Duration run(Key key, Controller controller) {
        Instant now = clock.instant();
        Instant heldUntil = failures.get(key).map(Failures::heldUntil).orElse(now);
        if (now.isBefore(heldUntil)) {
            return Duration.between(now, heldUntil);
        }
        Duration delay = LONGEST_RETRY;
        running.put(key, now);
        due.put(key, now);
        try {
            delay = controller.reconcile(key);
            failures.remove(key);
        } catch (RuntimeException e) {
            delay = afterFailure(key, e);
        } finally {
            running.remove(key);
            Instant next = clock.instant().plus(delay);
            due.put(key, next);
            latest = new Appointment(key, next);
        }
        return delay;
    }

    /** The objects whose pass should have ended a minute ago. A standby has none, since it has never run one. */
    List<Key> overdue() {
        Instant limit = clock.instant().minus(OVERDUE_AFTER);
        due.keySet().removeIf(isWatched.negate());
        return due.entrySet().stream()
                .filter(pass -> pass.getValue().isBefore(limit))
                .map(Map.Entry::getKey)
                .toList();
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

    private Duration afterFailure(Key key, RuntimeException failure) {
        Instant now = clock.instant();
        Failures before = failures.get(key).orElse(new Failures(0, now, now));
        int times = before.inARow() + 1;
        Duration delay = Collections.min(List.of(SOON.multipliedBy(1L << Math.min(times - 1, 10)), LONGEST_RETRY));
        if (!(failure instanceof StaleException)) {
            log.error("The pass over {} {} failed, and will be tried again", kind, key, failure);
        } else if (times % LOG_EVERY == 0) {
            log.warn("{} {}: a write was refused in {} passes in a row: {}", kind, key, times, failure.getMessage());
        }
        // One failure may be a race that the next pass no longer meets.
        Optional<Verdict> verdict = times == 1
                ? Optional.empty()
                : explain(failure, !now.isBefore(before.since().plus(OVERDUE_AFTER)));
        failures.put(key, new Failures(times, before.since(), verdict.isPresent() ? now.plus(delay) : now));
        verdict.ifPresent(found -> report.accept(key, found));
        return delay;
    }

    private static Optional<Verdict> explain(RuntimeException failure, boolean lasting) {
        if (failure instanceof KubernetesClientException refused && ApiErrors.isRefusal(refused)) {
            return Optional.of(ApiErrors.refusalOrThrow(refused));
        }
        if (failure instanceof KubernetesClientException || failure instanceof StaleException) {
            String cause =
                    failure instanceof KubernetesClientException api ? ApiErrors.describe(api) : failure.getMessage();
            return Optional.of(Verdict.overdue("requests to Kubernetes have failed for over a minute: " + cause))
                    .filter(unused -> lasting);
        }
        // Never the exception's own words: a library may have quoted a secret in them.
        String place = Stream.of(failure.getStackTrace())
                .filter(frame -> frame.getClassName().startsWith("dev.slipway."))
                .map(frame -> " at " + frame.getFileName() + ":" + frame.getLineNumber())
                .findFirst()
                .orElse("");
        return Optional.of(Verdict.stalled(
                "InternalError",
                "Slipway keeps failing on this object with "
                        + failure.getClass().getSimpleName() + place
                        + ". This is a bug: report it, with the stack trace from the operator's log"));
    }
}
