package dev.slipway.etcd.backup;

import dev.slipway.api.Schedule;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Says whether a backup is due. The newest manifest is all the state there is: it records the request and the roll that
 * it answers, so a restart neither repeats a backup nor skips one. Runs that were missed collapse into one.
 */
final class BackupPlanner {
    /** A roll that was called off and comes back later gets a snapshot of its own. */
    private static final Duration GOOD_FOR_A_ROLL = Duration.ofHours(1);

    private BackupPlanner() {}

    /** @param recipients the valid ones */
    record Snapshot(
            @Nullable Manifest latest,
            @Nullable Schedule schedule,
            @Nullable String request,
            @Nullable String roll,
            List<String> recipients) {}

    static boolean isRequested(Snapshot seen) {
        return seen.request() != null
                && (seen.latest() == null
                        || !seen.request().equals(seen.latest().request()));
    }

    static boolean holdsRoll(Snapshot seen, Instant now) {
        Manifest latest = seen.latest();
        return seen.roll() != null
                && (latest == null
                        || !seen.roll().equals(latest.roll())
                        || now.isAfter(latest.takenAt().plus(GOOD_FOR_A_ROLL)));
    }

    /** A cluster with a schedule and no backup gets one at once. */
    static Optional<Instant> scheduledFor(Snapshot seen) {
        if (seen.schedule() == null) {
            return Optional.empty();
        }
        return seen.latest() == null
                ? Optional.of(Instant.EPOCH)
                : seen.schedule().nextAfter(seen.latest().takenAt());
    }

    /** A recipient that was added or corrected does not wait for the schedule to get a backup that it opens. */
    private static boolean lacksARecipient(Snapshot seen) {
        return seen.latest() != null && !seen.latest().recipients().containsAll(seen.recipients());
    }

    /** Without quorum a member may be far behind, so only a person's request takes its snapshot. */
    static Optional<Instant> dueAt(Snapshot seen, boolean quorum, Instant now) {
        Optional<Instant> due = isRequested(seen) || (quorum && (holdsRoll(seen, now) || lacksARecipient(seen)))
                ? Optional.of(now)
                : scheduledFor(seen).filter(unused -> quorum);
        // Names count in seconds, and a backup must never be written over another.
        Instant earliest = seen.latest() == null
                ? Instant.EPOCH
                : seen.latest().name().time().plusSeconds(1);
        return due.map(time -> time.isBefore(earliest) ? earliest : time);
    }
}
