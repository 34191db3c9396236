package dev.slipway.cluster;

import dev.slipway.api.Verdict;
import java.time.Instant;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How far the load balancer is with each Machine that {@link Balancer} was given.
 *
 * @param places by the Machine's name
 */
record BalancerProgress(Map<String, Place> places, Instant lookAgainAt) {

    /** Neither in nor out means unknown, or under way. */
    record Place(
            boolean in, boolean out, String why, @Nullable Verdict problem) {
        static Place reached(boolean in) {
            return new Place(in, !in, "", null);
        }

        static Place pending(String why, @Nullable Verdict problem) {
            return new Place(false, false, why, problem);
        }
    }

    /** It is wanted, and gets traffic. */
    boolean isIn(String machine) {
        return place(machine).in();
    }

    /** It is not wanted, and its traffic has ended or has been waited for long enough. */
    boolean isOut(String machine) {
        return place(machine).out();
    }

    /** What one that is neither waits for, with the cloud's words if a call has failed. */
    String why(String machine) {
        Place place = place(machine);
        return place.problem() == null ? place.why() : place.problem().message();
    }

    /** One that somebody has to act on comes first. */
    Optional<Verdict> problem() {
        return places.values().stream()
                .flatMap(place -> Stream.ofNullable(place.problem()))
                .min(Comparator.comparing(verdict -> verdict.state() != Verdict.State.STALLED));
    }

    private Place place(String machine) {
        return places.getOrDefault(machine, Place.pending("waiting for Machine " + machine, null));
    }
}
