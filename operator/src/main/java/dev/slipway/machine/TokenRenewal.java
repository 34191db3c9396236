package dev.slipway.machine;

import dev.slipway.api.HandoffStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** Says when a machine that has yet to use its join token, or its handoff, needs them made again. */
final class TokenRenewal {
    private static final Duration RIVAL_GONE_AFTER = Duration.ofSeconds(90);

    private TokenRenewal() {}

    static boolean isDue(LifePlanner.Snapshot seen, Instant now) {
        return awaitsUse(seen, now)
                && (missedItsCluster(seen)
                        || wasUnattended(seen)
                        || afterRival(seen).filter(due -> !now.isBefore(due)).isPresent());
    }

    /** The same rest, but no longer than until a renewal falls due. */
    static Rest wakingFor(Rest rest, LifePlanner.Snapshot seen, Instant now) {
        return afterRival(seen)
                .filter(due -> awaitsUse(seen, now))
                .map(due -> rest.within(Rest.until(due, now)))
                .orElse(rest);
    }

    private static boolean awaitsUse(LifePlanner.Snapshot seen, Instant now) {
        return (seen.machine().getSpec().isWorker() || hasUnansweredHandoff(seen))
                && now.isBefore(seen.binding().launchedAt().plus(JoinPlanner.LONGEST_JOIN))
                && seen.launch().request() != null
                && seen.sighting().tokenMayLive()
                && seen.sighting().node() == null
                && seen.machine().getStatus().nodeRef() == null;
    }

    /** The claim is dropped once it is answered, so a reply that is deleted cannot be made again. */
    private static boolean hasUnansweredHandoff(LifePlanner.Snapshot seen) {
        HandoffPlanner.Snapshot handoff = seen.handoff();
        return handoff != null && handoff.record().state().compareTo(HandoffStatus.State.ANSWERED) < 0;
    }

    /** Such a worker gets its time afresh, which its tokens must then last for. */
    private static boolean missedItsCluster(LifePlanner.Snapshot seen) {
        Instant connectedAt = seen.sighting().reach().since();
        return seen.machine().getSpec().isWorker()
                && connectedAt.isAfter(seen.binding().launchedAt().plusSeconds(1))
                && connectedAt.isAfter(seen.tokensRenewedAt());
    }

    /** Likewise after a pause or a restart, once the margin of its tokens may no longer cover the time that it gained. */
    private static boolean wasUnattended(LifePlanner.Snapshot seen) {
        return seen.attendedSince().isAfter(seen.binding().launchedAt().plus(Launcher.TOKEN_MARGIN.dividedBy(2)))
                && seen.attendedSince().isAfter(seen.tokensRenewedAt());
    }

    /** The leader that a launch was taken over from may yet revoke them, so they are made again once it must have gone. */
    private static Optional<Instant> afterRival(LifePlanner.Snapshot seen) {
        return Optional.ofNullable(seen.launch().takenOverAt())
                .map(at -> at.plus(RIVAL_GONE_AFTER))
                .filter(seen.tokensRenewedAt()::isBefore);
    }
}
