package dev.slipway.etcd.plan;

import dev.slipway.api.Verdict;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An EtcdMember, as the planners see it.
 *
 * @param order what its next Machine would be; null when {@code obstacle} says why none can be made
 */
public record Seat(
        String name,
        @Nullable Instant deletedAt,
        boolean paused,
        @Nullable Order order,
        @Nullable Verdict obstacle) {
    /**
     * @param shape comparable to {@link Host#shape}
     * @param zonesAreChosen whether the user listed the zones, so that a machine elsewhere is out of date
     * @param improvements what its class gets from Slipway's present defaults, and did not from the older ones
     */
    public record Order(String shape, List<String> zones, boolean zonesAreChosen, List<String> improvements) {
        public boolean isMetBy(Host host) {
            return shape.equals(host.shape())
                    && (!zonesAreChosen || host.zone() == null || zones.contains(host.zone()));
        }
    }

    public boolean isDeleted() {
        return deletedAt != null;
    }
}
