package dev.slipway.etcd.plan;

import dev.slipway.etcd.client.EtcdClient.Alarm;
import dev.slipway.etcd.client.EtcdClient.Status;
import dev.slipway.etcd.survey.Survey;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Gives space back: one member at a time, the leader last, and only while every voter is healthy. A full database is no
 * reason to replace a machine, and its alarm outlasts the cure, so that is cleared once every member has room.
 */
final class CarePlanner {
    private static final long WORTH_A_PAUSE = 100L << 20;
    private static final Duration BETWEEN_MEMBERS = Duration.ofSeconds(30);
    private static final Duration BETWEEN_TRIES = Duration.ofMinutes(10);

    private CarePlanner() {}

    static Optional<Step> next(Situation seen) {
        Survey survey = seen.survey();
        if (!seen.quorum().isWhole()) {
            return Optional.empty();
        }
        Optional<Alarm> stale = survey.alarms(Alarm.Kind.CORRUPT).stream()
                .filter(alarm -> survey.member(alarm.memberId()).isEmpty())
                .findFirst();
        if (stale.isPresent()) {
            return Optional.of(new Step.Disarm(survey.via(null), stale.get()));
        }
        List<Alarm> full = survey.alarms(Alarm.Kind.NOSPACE);
        if (full.isEmpty()) {
            boolean rested = seen.recall().defragmented().values().stream()
                    .allMatch(defragmented -> isPast(seen, defragmented, BETWEEN_MEMBERS));
            return rested ? defragment(seen, voter -> isWasteful(seen, voter)) : Optional.empty();
        }
        return cramped(seen).isEmpty()
                ? Optional.of(new Step.Disarm(survey.via(null), full.get(0)))
                : defragment(seen, cramped(seen)::contains);
    }

    /** The voters whose database is within a tenth of their quota. */
    static List<Ledger.Entry> cramped(Situation seen) {
        return seen.ledger().voters().stream()
                .filter(voter -> isFilledTo(seen, voter, 0.9))
                .toList();
    }

    static long quota(Situation seen, Ledger.Entry voter) {
        return seen.host(voter.machine())
                .map(Host::facts)
                .map(Host.Facts::quotaBytes)
                .orElse(seen.goal().quotaBytes());
    }

    private static boolean isFilledTo(Situation seen, Ledger.Entry voter, double share) {
        return seen.survey()
                .status(voter.id())
                .filter(status -> status.databaseBytes() >= share * quota(seen, voter))
                .isPresent();
    }

    /** A lone member serves nobody while it defragments, so it waits until the space is needed. */
    private static boolean isWasteful(Situation seen, Ledger.Entry voter) {
        Status status = seen.survey().status(voter.id()).orElseThrow();
        long waste = status.databaseBytes() - status.databaseBytesInUse();
        return waste >= Math.min(WORTH_A_PAUSE, quota(seen, voter) / 4)
                && waste >= status.databaseBytes() / 2
                && (seen.ledger().voters().size() > 1 || isFilledTo(seen, voter, 0.8));
    }

    private static Optional<Step> defragment(Situation seen, Predicate<Ledger.Entry> needy) {
        return seen.ledger().voters().stream()
                .filter(voter -> needy.test(voter) && mayHelp(seen, voter) && !seen.isPaused(voter.machine()))
                .min(Comparator.comparing(voter -> seen.survey().leads(voter.id())))
                .map(voter -> new Step.Write(
                        seen.ledger().begin(Ledger.Change.Kind.DEFRAGMENT, voter.machine(), seen.now()),
                        "Defragmenting",
                        "defragmenting the member on Machine " + voter.machine()));
    }

    /** A full cluster takes only deletions, so there a new revision means that there is more to free. */
    private static boolean mayHelp(Situation seen, Ledger.Entry voter) {
        Situation.Defragmented last = seen.recall().defragmented().get(voter.machine());
        return last == null
                || isPast(seen, last, BETWEEN_TRIES)
                || (!seen.survey().alarms(Alarm.Kind.NOSPACE).isEmpty()
                        && isPast(seen, last, BETWEEN_MEMBERS)
                        && last.revision()
                                != seen.survey()
                                        .status(voter.id())
                                        .orElseThrow()
                                        .revision());
    }

    private static boolean isPast(Situation seen, Situation.Defragmented defragmented, Duration pause) {
        return !seen.now().isBefore(defragmented.at().plus(pause));
    }
}
