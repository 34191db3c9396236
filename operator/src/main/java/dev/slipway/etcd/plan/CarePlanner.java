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
        Optional<Alarm> stale = Corruption.staleAlarm(survey);
        if (stale.isPresent()) {
            return Optional.of(new Step.Disarm(survey.via(null), stale.get()));
        }
        if (!survey.alarms(Alarm.Kind.CORRUPT).isEmpty()) {
            return Optional.empty();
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

    /** Only a full cluster, which takes no writes anyway, is worth freezing an API server that has no stand-in. */
    static boolean mayFreeze(Situation seen, Ledger.Entry voter) {
        return !seen.isSendingSnapshot(voter)
                && (seen.isFull() || !seen.hasApiServer(voter.machine()) || seen.othersServe(voter.machine()));
    }

    private static boolean isFilledTo(Situation seen, Ledger.Entry voter, double share) {
        return seen.survey()
                .status(voter.id())
                .filter(status -> status.databaseBytes() >= share * Quotas.of(seen, voter))
                .isPresent();
    }

    /** A lone member serves nobody while it defragments, so it waits until the space is needed. */
    static boolean isWasteful(Situation seen, Ledger.Entry voter) {
        Status status = seen.survey().status(voter.id()).orElseThrow();
        long waste = status.databaseBytes() - status.databaseBytesInUse();
        return Quotas.awaitsDefragmentation(seen, status)
                || (waste >= Math.min(WORTH_A_PAUSE, Quotas.of(seen, voter) / 4)
                        && waste >= status.databaseBytes() / 2
                        && (seen.ledger().voters().size() > 1 || isFilledTo(seen, voter, Quotas.NEARLY_FULL)));
    }

    private static Optional<Step> defragment(Situation seen, Predicate<Ledger.Entry> needy) {
        return seen.ledger().voters().stream()
                .filter(voter -> needy.test(voter)
                        && mayHelp(seen, voter)
                        && mayFreeze(seen, voter)
                        && !seen.isPaused(voter.machine()))
                .min(Comparator.comparing(voter -> seen.survey().leads(voter.id())))
                .map(voter -> new Step.Write(
                        seen.ledger().begin(Ledger.Change.Kind.DEFRAGMENT, voter.machine(), seen.now()),
                        "Defragmenting",
                        "defragmenting the member on Machine " + voter.machine()));
    }

    /** A full cluster takes only deletions and compactions, and after either there may be more to free. */
    private static boolean mayHelp(Situation seen, Ledger.Entry voter) {
        Situation.Defragmented last = seen.recall().defragmented().get(voter.machine());
        if (last == null || isPast(seen, last, BETWEEN_TRIES)) {
            return true;
        }
        Status status = seen.survey().status(voter.id()).orElseThrow();
        boolean compacted =
                last.error() == null && status.databaseBytesInUse() < Quotas.NEARLY_FULL * status.databaseBytes();
        return seen.isFull()
                && isPast(seen, last, BETWEEN_MEMBERS)
                && (compacted || last.revision() != status.revision());
    }

    private static boolean isPast(Situation seen, Situation.Defragmented defragmented, Duration pause) {
        return !seen.now().isBefore(defragmented.at().plus(pause));
    }
}
