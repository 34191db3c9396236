package dev.slipway.etcd.plan;

import static java.util.Objects.requireNonNullElse;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes and deletes EtcdMembers. That moves no member: it only says what {@link MembershipPlanner} is to work towards. */
public final class SeatPlanner {
    private SeatPlanner() {}

    public static Optional<Step> next(Situation seen) {
        return adopt(seen).or(() -> release(seen)).or(() -> scale(seen));
    }

    /** A seat outlives its Machines, so one that is missing was lost, not deleted. */
    private static Optional<Step> adopt(Situation seen) {
        return seen.hosts().stream()
                .filter(host -> !host.isDeleted()
                        && seen.seat(host.seat()).isEmpty()
                        && !seen.goal().takenNames().contains(host.seat()))
                .findFirst()
                .map(host -> new Step.CreateSeat(host.seat()));
    }

    private static Optional<Step> release(Situation seen) {
        return seen.seats().stream()
                .filter(seat -> seat.isDeleted()
                        && !seat.paused()
                        && seen.holder(seat.name()).isEmpty())
                .filter(seat ->
                        seen.hosts().stream().noneMatch(host -> host.seat().equals(seat.name())))
                .findFirst()
                .map(seat -> new Step.ReleaseSeat(seat.name()));
    }

    private static Optional<Step> scale(Situation seen) {
        Integer replicas = seen.goal().replicas();
        List<Seat> wanted = seen.wantedSeats();
        if (replicas == null || wanted.size() == replicas) {
            return Optional.empty();
        }
        if (wanted.size() < replicas) {
            return Stream.iterate(0, index -> index + 1)
                    .map(index -> seen.ledger().cluster().name() + "-" + index)
                    .filter(name -> seen.seat(name).isEmpty()
                            && !seen.goal().takenNames().contains(name))
                    .findFirst()
                    .map(Step.CreateSeat::new);
        }
        return wanted.stream()
                .filter(seat -> !seat.paused())
                .max(dispensability(seen))
                .map(seat -> new Step.DeleteSeat(seat.name()));
    }

    private static Comparator<Seat> dispensability(Situation seen) {
        Function<Seat, @Nullable String> id =
                seat -> seen.holder(seat.name()).map(Ledger.Entry::id).orElse(null);
        return Comparator.<Seat, Boolean>comparing(seat -> !seen.survey().isHealthy(id.apply(seat)))
                .thenComparing(seat -> requireNonNullElse(seen.standing(seat), Situation.Standing.LOST))
                .thenComparing(seat -> seen.newcomer(seat.name())
                        .filter(host -> seen.ledger().isChanging(host.name()))
                        .isEmpty())
                .thenComparing(seat -> Zones.crowd(seen, seat.name(), Zones.of(seen, seat.name())))
                .thenComparing(seat -> !seen.survey().leads(id.apply(seat)))
                .thenComparing(Seat::name);
    }
}
