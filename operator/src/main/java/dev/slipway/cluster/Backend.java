package dev.slipway.cluster;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.api.EndpointSpec;
import dev.slipway.api.Exceptions;
import dev.slipway.api.Key;
import dev.slipway.api.Verdict;
import dev.slipway.cloud.Backoff;
import dev.slipway.cloud.CloudException;
import dev.slipway.cloud.Membership;
import dev.slipway.machine.Whereabouts;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One Machine's way into or out of the load balancer. A change of wish makes a new one, so that what a round finds out
 * for an earlier wish is never taken as the answer.
 */
final class Backend {
    static final Duration REREAD_AFTER = Duration.ofMinutes(5);
    /** An API server ends ordinary requests by then, and its watches would outlast any wait. */
    static final Duration LONGEST_DRAIN = Duration.ofSeconds(60);
    /** Deletion needs a way through. The balancer's health check then takes the machine out. */
    static final Duration GIVE_UP_AFTER = Duration.ofMinutes(5);

    private static final Duration SHORTEST_POLL = Duration.ofSeconds(1);
    private static final Duration LONGEST_POLL = Duration.ofSeconds(30);
    private static final String FIELD = "spec.controlPlane.endpoint.";
    private static final Set<CloudException.Kind> NEED_HELP =
            Set.of(CloudException.Kind.CONFIGURATION, CloudException.Kind.CREDENTIALS, CloudException.Kind.QUOTA);

    private final Wish wish;
    private final Instant since;
    private volatile Finding finding = new Finding(null, null, 0, null, null);

    /** @param launched whether the Machine has had an instance, even if its record is lost */
    record Wish(
            Key machine, EndpointSpec endpoint, @Nullable Whereabouts whereabouts, boolean launched, boolean wanted) {}

    /**
     * @param membership from the latest read that succeeded
     * @param quietAt when traffic has ended, or has been waited for long enough. Null if none was seen
     */
    private record Finding(
            @Nullable Membership membership,
            @Nullable CloudException error,
            int failures,
            @Nullable Instant at,
            @Nullable Instant quietAt) {}

    Backend(Wish wish, Instant since) {
        this.wish = wish;
        this.since = since;
    }

    Wish wish() {
        return wish;
    }

    /** Only for one that has been due. */
    Whereabouts whereabouts() {
        return requireNonNull(wish.whereabouts());
    }

    boolean sharesAccountWith(Whereabouts other) {
        return whereabouts().connection().equals(other.connection())
                && whereabouts().account().equals(other.account());
    }

    /** @param lingering that of the load balancer */
    void saw(Membership seen, Duration lingering, Instant now) {
        Finding last = finding;
        boolean had = last.membership() != null && last.membership().state() != Membership.State.ABSENT;
        Instant quietAt = switch (seen.state()) {
            case IDLE, SERVING -> null;
            case DRAINING -> requireNonNullElse(last.quietAt(), now.plus(LONGEST_DRAIN));
            case ABSENT -> had ? now.plus(lingering) : last.quietAt();
        };
        finding = new Finding(seen, last.error(), last.failures(), last.at(), quietAt);
    }

    /** @param error null if all of the round's calls for it succeeded */
    void roundEnded(@Nullable CloudException error, Instant now) {
        Finding last = finding;
        finding = new Finding(last.membership(), error, error == null ? 0 : last.failures() + 1, now, last.quietAt());
    }

    boolean isDue(Instant now) {
        return dueAt().filter(due -> !now.isBefore(due)).isPresent();
    }

    /** The times at which it needs a call, or its place changes without one. */
    Stream<Instant> deadlines() {
        return Stream.concat(
                dueAt().stream(),
                wish.wanted()
                        ? Stream.empty()
                        : Stream.concat(Stream.of(since.plus(GIVE_UP_AFTER)), Stream.ofNullable(finding.quietAt())));
    }

    private Optional<Instant> dueAt() {
        Finding last = finding;
        if (!isInBalancersCloud()) {
            return Optional.empty();
        } else if (last.at() == null) {
            return Optional.of(Instant.EPOCH);
        } else if (last.error() != null) {
            return Optional.of(last.at().plus(Backoff.CALLS.after(last.failures())));
        } else if ((wish.wanted() ? Membership.SERVING : Membership.ABSENT).equals(last.membership())) {
            return Optional.of(last.at().plus(REREAD_AFTER));
        }
        Duration tenthOfWait = Duration.between(since, last.at()).dividedBy(10);
        return Optional.of(last.at().plus(Collections.min(List.of(SHORTEST_POLL.plus(tenthOfWait), LONGEST_POLL))));
    }

    private boolean isInBalancersCloud() {
        Whereabouts at = wish.whereabouts();
        return at != null
                && wish.endpoint().cloud().equals(Optional.of(at.connection().cloud()));
    }

    BalancerProgress.Place place(boolean stopped, Instant now) {
        Optional<String> cloud = wish.endpoint().cloud();
        if (cloud.isEmpty()) {
            return BalancerProgress.Place.reached(wish.wanted());
        }
        Finding last = finding;
        return wish.wanted() ? joining(last, cloud.get()) : leaving(last, cloud.get(), stopped, now);
    }

    private BalancerProgress.Place joining(Finding last, String cloud) {
        Whereabouts at = wish.whereabouts();
        if (at == null) {
            return waiting("to have an instance to add to the load balancer", null);
        }
        if (!isInBalancersCloud()) {
            String message = FIELD + cloud + ": Machine " + wish.machine().name() + " is on "
                    + at.connection().cloud() + "; name a load balancer of that cloud";
            return BalancerProgress.Place.pending(message, Verdict.stalled("LoadBalancerRefused", message));
        }
        if (Membership.SERVING.equals(last.membership())) {
            return BalancerProgress.Place.reached(true);
        }
        return waiting(
                last.membership() != null && last.membership().isMember()
                        ? "to get traffic from the load balancer ("
                                + last.membership().words() + ")"
                        : "to be added to the load balancer",
                problem(last, cloud));
    }

    private BalancerProgress.Place leaving(Finding last, String cloud, boolean stopped, Instant now) {
        boolean neverIn = wish.whereabouts() == null ? !wish.launched() : !isInBalancersCloud();
        boolean removed = last.membership() != null && !last.membership().isMember();
        boolean quiet = stopped || last.quietAt() == null || !now.isBefore(last.quietAt());
        if (neverIn || (removed && quiet) || !now.isBefore(since.plus(GIVE_UP_AFTER))) {
            return BalancerProgress.Place.reached(false);
        }
        return waiting(
                removed ? "to drain its load balancer connections" : "to be taken out of the load balancer",
                problem(last, cloud));
    }

    private BalancerProgress.Place waiting(String what, @Nullable Verdict problem) {
        return BalancerProgress.Place.pending(
                "waiting for Machine " + wish.machine().name() + " " + what, problem);
    }

    private @Nullable Verdict problem(Finding last, String cloud) {
        CloudException error = last.error();
        if (error == null) {
            return null;
        }
        String message = FIELD + cloud + ": cannot " + (wish.wanted() ? "add" : "take out") + " Machine "
                + wish.machine().name() + ": " + Exceptions.describe(error);
        return NEED_HELP.contains(error.kind())
                ? Verdict.stalled("LoadBalancerRefused", message)
                : Verdict.waiting("WaitingForLoadBalancer", message);
    }
}
