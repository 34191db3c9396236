package dev.slipway.machineset;

import dev.slipway.api.Key;
import dev.slipway.api.MachineSet;
import dev.slipway.target.Reach;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Spaces each pool's passes, and knows since when they have followed each other without a break. */
final class Pacer {
    /** Every change to a Machine wakes its set, and a pass reads them all. Spacing passes keeps that cost linear. */
    private static final Duration SPACING_PER_MACHINE = Duration.ofMillis(2);

    /** After a longer gap between passes, the operator may have been cut off, and what it last knew proves nothing. */
    private static final Duration LONGEST_BLINK = Duration.ofMinutes(3);

    private final Map<Key, Pace> paces = new ConcurrentHashMap<>();

    private record Pace(
            long generation, Instant watchedSince, Instant launchedSince, Instant lastPass, Instant nextPass) {}

    /** How long the next pass must wait. An edit of the spec waits for nothing. */
    Optional<Duration> tooSoon(MachineSet set, Instant now) {
        return Optional.ofNullable(paces.get(Key.of(set)))
                .filter(pace -> pace.generation() == set.getMetadata().getGeneration() && now.isBefore(pace.nextPass()))
                .map(pace -> Duration.between(now, pace.nextPass()));
    }

    Instant watchedSince(Key set, Optional<Reach> reach, Instant now) {
        return Optional.ofNullable(paces.get(set))
                .filter(pace -> !now.isAfter(pace.lastPass().plus(LONGEST_BLINK)))
                .map(Pace::watchedSince)
                .filter(since -> reach.map(Reach::since).filter(since::isBefore).isEmpty())
                .orElse(now);
    }

    Instant launchedSince(Key set) {
        return Optional.ofNullable(paces.get(set)).map(Pace::launchedSince).orElse(Instant.EPOCH);
    }

    void passed(MachineSet set, Pool pool, Instant now) {
        // The stragglers of an outage get their full time to recover once the rest have.
        Instant watchedSince = Repairs.epidemic(pool).isPresent() ? now : pool.watchedSince();
        Instant nextPass =
                now.plus(SPACING_PER_MACHINE.multipliedBy(pool.members().size()));
        boolean launching = pool.members().stream()
                .anyMatch(member -> member.stage() == Member.Stage.UNLAUNCHED
                        && member.revision().equals(pool.wanted()));
        Instant launchedSince = launching ? now : pool.launchedSince();
        paces.put(Key.of(set), new Pace(set.getMetadata().getGeneration(), watchedSince, launchedSince, now, nextPass));
    }

    void forget(Key set) {
        paces.remove(set);
    }
}
