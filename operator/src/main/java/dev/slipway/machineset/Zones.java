package dev.slipway.machineset;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Spreads machines over zones. */
final class Zones {
    private Zones() {}

    static Map<String, Integer> sizes(Collection<Member> members) {
        Map<String, Integer> sizes = new HashMap<>();
        members.forEach(member -> sizes.merge(member.zone(), 1, Integer::sum));
        return sizes;
    }

    /** Those that have not run short lately. Empty when all have. */
    static List<String> withCapacity(Pool pool, SetState state) {
        return pool.zones().stream()
                .filter(zone -> !state.avoid().containsKey(zone))
                .toList();
    }

    /** A zone for each of so many new machines: always the one with the fewest of those that are to stay. */
    static List<String> next(int count, Collection<Member> staying, Pool pool, SetState state) {
        List<String> open = withCapacity(pool, state);
        List<String> zones = open.isEmpty() ? pool.zones() : open;
        Map<String, Integer> sizes = sizes(staying);
        List<String> chosen = new ArrayList<>();
        while (chosen.size() < count && !zones.isEmpty()) {
            String emptiest = Collections.min(zones, Comparator.comparing(zone -> sizes.getOrDefault(zone, 0)));
            sizes.merge(emptiest, 1, Integer::sum);
            chosen.add(emptiest);
        }
        return chosen;
    }
}
