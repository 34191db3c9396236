package dev.slipway.etcd.plan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.etcd.client.EtcdClient.Alarm;
import dev.slipway.etcd.plan.Situation.Standing;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Chooses the next change. A dead member goes before its successor comes, since etcd adds nobody while a voter is down.
 * A healthy one goes only after its successor votes, and only while every voter is healthy.
 */
final class MembershipPlanner {
    /** A member that is to go anyway need not be down for long, but one missed probe is too little. */
    private static final Duration BLIP = Duration.ofSeconds(15);

    /** Deleting a namespace reaches the seats and their cluster in no set order, and must not shrink it meanwhile. */
    private static final Duration DELETIONS_SETTLE = Duration.ofSeconds(10);

    private MembershipPlanner() {}

    static Optional<Step> next(Situation seen) {
        Optional<Step> urgent = removeDead(seen).or(() -> resumeLearner(seen));
        if (urgent.isPresent()
                || !seen.quorum().isWhole()
                || !seen.survey().alarms(Alarm.Kind.CORRUPT).isEmpty()) {
            return urgent;
        }
        return retire(seen).or(() -> admit(seen));
    }

    /** The healthy voter that the cluster can best do without, if it has more than it needs. */
    static Optional<Ledger.Entry> surplus(Situation seen) {
        List<Ledger.Entry> voters = seen.ledger().voters();
        int wanted =
                requireNonNullElse(seen.goal().replicas(), seen.wantedSeats().size());
        // Short of voters, one that has been replaced is worth keeping until the empty seat's machine has joined.
        if (voters.size() <= wanted
                && seen.newcomers().stream()
                        .anyMatch(host -> seen.holder(host.seat()).isEmpty())) {
            return Optional.empty();
        }
        boolean shrinks = wanted > 0 && voters.size() > wanted;
        return voters.stream()
                .filter(voter -> !seen.isPaused(voter.machine()))
                .filter(voter -> seen.isReplaced(voter) || (shrinks && hasLostSeat(seen, voter)))
                .min(Comparator.<Ledger.Entry, Boolean>comparing(voter -> !seen.isReplaced(voter))
                        .thenComparing(voter -> seen.host(voter.machine())
                                .filter(Host::isDeleted)
                                .isEmpty())
                        .thenComparing(voter -> seen.survey().leads(voter.id())));
    }

    private static boolean hasLostSeat(Situation seen, Ledger.Entry voter) {
        Duration grace = seen.goal().replicas() == null ? DELETIONS_SETTLE : Duration.ZERO;
        return seen.seat(Host.seatOf(voter.machine()))
                .map(seat -> seat.deletedAt() != null
                        && (grace.isZero()
                                || !seen.now().isBefore(seat.deletedAt().plus(grace))))
                .orElse(true);
    }

    private static Optional<Step> removeDead(Situation seen) {
        return seen.ledger().voters().stream()
                .filter(voter -> !seen.isPaused(voter.machine()) && isGivenUp(seen, voter))
                .filter(voter ->
                        seen.quorum().checkRemoval(requireNonNull(voter.id())).isEmpty())
                .findFirst()
                .map(voter -> remove(
                        seen,
                        voter,
                        Corruption.blames(seen.survey(), voter.id()) ? "its data is corrupt" : "it is down"));
    }

    /** One that may yet come back keeps its vote until a new machine is waiting to join: removing it sooner gains nothing. */
    private static boolean isGivenUp(Situation seen, Ledger.Entry voter) {
        boolean unwanted = seen.isReplaced(voter)
                || !seen.isSeatWanted(voter.machine())
                || seen.host(voter.machine()).filter(Host::isDeleted).isPresent();
        boolean awaited = seen.newcomers().stream().anyMatch(host -> host.stage() == Host.Stage.WAITING);
        Standing standing = seen.standing(voter);
        return standing == Standing.LOST
                || (standing == Standing.OVERDUE && awaited)
                || (unwanted && seen.isDownFor(voter, BLIP));
    }

    /** An add that was withdrawn may have landed after all. */
    private static Optional<Step> resumeLearner(Situation seen) {
        return seen.ledger().members().stream()
                .filter(entry ->
                        !entry.voter() && seen.memberOn(entry.machine()).isPresent())
                .findFirst()
                .map(entry ->
                        new Step.Write(seen.ledger().begin(Ledger.Change.Kind.ADD, entry.machine(), seen.now()), null));
    }

    /**
     * The Machine is deleted first, so that whatever else runs on it is drained while its member still serves. A full
     * cluster cannot cordon a Node, so there the member goes first. A new API server may not become ready until the
     * cluster takes writes, so it is not awaited by the roll that makes room.
     */
    private static Optional<Step> retire(Situation seen) {
        boolean makesRoom =
                seen.isFull() && CarePlanner.cramped(seen).stream().anyMatch(voter -> Quotas.isRaised(seen, voter));
        return surplus(seen)
                .filter(voter -> makesRoom || seen.awaitedSuccessor(voter).isEmpty())
                .flatMap(voter -> {
                    String why = seen.isReplaced(voter) ? "its successor votes" : "its EtcdMember was deleted";
                    if (seen.isFull() && seen.hasApiServer(voter.machine())) {
                        return Optional.of(remove(seen, voter, why + ", and a full cluster cannot drain it"));
                    }
                    return switch (seen.host(voter.machine())
                            .map(Host::presence)
                            .orElse(Host.Presence.DRAINED)) {
                        case WANTED -> Optional.of(new Step.DeleteMachine(voter.machine(), why));
                        case DRAINING -> Optional.empty();
                        case DRAINED -> Optional.of(remove(seen, voter, why));
                    };
                });
    }

    private static Optional<Step> admit(Situation seen) {
        if (surplus(seen).isPresent()) {
            return Optional.empty();
        }
        return seen.newcomers().stream()
                .filter(host -> host.stage() == Host.Stage.WAITING && !seen.isPaused(host.name()))
                .min(Comparator.comparing(host -> seen.holder(host.seat()).isPresent()))
                .map(host -> new Step.Write(
                        seen.ledger().beginToJoin(Ledger.Change.Kind.ADD, host, seen.now()),
                        "AddingMember",
                        "adding Machine " + host.name() + " as a learner"));
    }

    private static Step remove(Situation seen, Ledger.Entry voter, String why) {
        return new Step.Write(
                seen.ledger().begin(Ledger.Change.Kind.REMOVE, voter.machine(), seen.now()),
                "RemovingMember",
                "removing the member on Machine " + voter.machine() + ": " + why);
    }
}
