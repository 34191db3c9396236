package dev.slipway.etcd.plan;

import java.util.Comparator;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Spreads the seats over zones. */
final class Zones {
    private Zones() {}

    /** The emptiest. A zone where a Machine has just failed to join comes last: it may be the one that is down. */
    static @Nullable String choose(Situation seen, Seat seat, Seat.Order order) {
        Ledger.Setback setback = seen.ledger().setback();
        String own = of(seen, seat.name());
        return order.zones().stream()
                .min(Comparator.<String, Boolean>comparing(zone ->
                                setback != null && setback.shape().equals(order.shape()) && zone.equals(setback.zone()))
                        .thenComparing(zone -> crowd(seen, seat.name(), zone))
                        .thenComparing(zone -> !zone.equals(own)))
                .orElse(null);
    }

    /** Where the seat is, or is going. */
    static @Nullable String of(Situation seen, String seat) {
        return seen.newcomer(seat)
                .or(() -> seen.holder(seat).flatMap(holder -> seen.host(holder.machine())))
                .map(Host::zone)
                .orElse(null);
    }

    /** How many other seats are in the zone. */
    static long crowd(Situation seen, String seat, @Nullable String zone) {
        return seen.wantedSeats().stream()
                .filter(other -> !other.name().equals(seat) && Objects.equals(zone, of(seen, other.name())))
                .count();
    }
}
