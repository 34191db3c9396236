package dev.slipway.etcd.plan;

import static java.util.Objects.requireNonNull;

import dev.slipway.etcd.plan.Situation.Standing;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Makes Machines for the seats that need one, and gets rid of those that are not members. A new Machine starts no etcd
 * until it is supplied, so any number may boot at once; only a roll goes a seat at a time.
 */
final class MachinePlanner {
    private MachinePlanner() {}

    static Optional<Step> next(Situation seen) {
        return hold(seen).or(() -> release(seen)).or(() -> discard(seen)).or(() -> launch(seen));
    }

    /** The seats that need a Machine whatever else is going on. */
    static List<Seat> vacancies(Situation seen) {
        return seen.wantedSeats().stream()
                .filter(seat -> seen.standing(seat) != Standing.CURRENT && seen.standing(seat) != Standing.OUTDATED)
                .toList();
    }

    /** The leader's seat goes last, so that a roll moves leadership once. Certificates are renewed even while a roll is held. */
    private static Optional<Seat> nextToRoll(Situation seen) {
        return seen.ledger().voters().stream()
                .filter(voter -> seen.standing(voter) == Standing.OUTDATED
                        && !seen.isReplaced(voter)
                        && !seen.isPaused(voter.machine()))
                .filter(voter -> seen.obstacles().roll() == null
                        || seen.host(voter.machine()).orElseThrow().needsRenewal(seen.now()))
                .min(Comparator.comparing(voter -> seen.survey().leads(voter.id())))
                .flatMap(voter -> seen.seat(Host.seatOf(voter.machine())));
    }

    static Optional<Ledger.Setback> backoff(Situation seen, Seat seat) {
        return Optional.ofNullable(seen.ledger().setback())
                .filter(setback -> seat.order() != null
                        && setback.shape().equals(seat.order().shape()))
                .filter(setback -> seen.now().isBefore(setback.retryAt()));
    }

    private static Optional<Step> hold(Situation seen) {
        return seen.hosts().stream()
                .filter(host -> !host.held() && !host.isDeleted())
                .findFirst()
                .map(host -> new Step.Hold(host.name()));
    }

    /** Deletion cannot be undone and a deleted Machine is never added, so one that is out now stays out. */
    private static Optional<Step> release(Situation seen) {
        return outsiders(seen)
                .filter(host -> host.isDeleted() && host.held())
                // Before the bootstrap, only the Machine's own status can tell that it never ran etcd, and a restore
                // drops that.
                .filter(host -> seen.survey().hasQuorum() || host.presence() == Host.Presence.DRAINED)
                .findFirst()
                .map(host -> new Step.Release(host.name()));
    }

    private static Optional<Step> discard(Situation seen) {
        return outsiders(seen)
                .filter(host -> !host.isDeleted())
                .flatMap(host -> judge(seen, host).stream())
                .findFirst();
    }

    private static Stream<Host> outsiders(Situation seen) {
        return seen.hosts().stream()
                .filter(host -> seen.memberOn(host.name()).isEmpty()
                        && !seen.ledger().isChanging(host.name())
                        && !seen.isPaused(host.name()));
    }

    private static Optional<Step> judge(Situation seen, Host host) {
        Ledger ledger = seen.ledger();
        if (ledger.gaveUpOn(host.name())) {
            return delete(host, "it failed to join");
        }
        if (host.stage() == Host.Stage.SUPPLIED || seen.hasLeft(host)) {
            return delete(host, "its member is out of the cluster");
        }
        if (host.interrupted()) {
            return Optional.of(Step.Write.setback(ledger, host, "the cloud is taking its instance away", seen.now()));
        }
        boolean needed = seen.seat(host.seat())
                        .filter(seat -> !seat.isDeleted() && seen.standing(seat) != Standing.CURRENT)
                        .isPresent()
                && seen.newcomer(host.seat()).filter(host::equals).isPresent();
        if (!needed || seen.isOutdated(host)) {
            return delete(host, needed ? "the spec changed before it joined" : "its seat no longer needs it");
        }
        return seen.joinFailure(host, host.createdAt(), "it has not had its turn")
                .map(cause -> Step.Write.setback(ledger, host, cause, seen.now()));
    }

    private static Optional<Step> delete(Host host, String why) {
        return Optional.of(new Step.DeleteMachine(host.name(), why));
    }

    private static Optional<Step> launch(Situation seen) {
        if (seen.obstacles().launch() != null
                || (seen.ledger().clusterID() == null && seen.obstacles().bootstrap() != null)) {
            return Optional.empty();
        }
        List<Seat> vacancies = vacancies(seen);
        boolean calm = vacancies.isEmpty()
                && seen.quorum().isWhole()
                && seen.ledger().change() == null
                && seen.newcomers().isEmpty()
                && seen.ledger().voters().size() == seen.wantedSeats().size();
        return (calm ? nextToRoll(seen).stream() : vacancies.stream())
                .filter(seat -> !seat.paused()
                        && seat.order() != null
                        && seen.newcomer(seat.name()).isEmpty()
                        && backoff(seen, seat).isEmpty())
                .filter(seat -> seen.holder(seat.name())
                        .filter(holder -> seen.isPaused(holder.machine()))
                        .isEmpty())
                .findFirst()
                .map(seat -> new Step.Launch(seat.name(), Zones.choose(seen, seat, requireNonNull(seat.order()))));
    }
}
