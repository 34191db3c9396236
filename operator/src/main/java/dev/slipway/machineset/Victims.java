package dev.slipway.machineset;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Puts machines in the order in which a pool gives them up. */
final class Victims {
    private Victims() {}

    /**
     * Marked machines, then failed, unready and misplaced ones, then the rest; protected ones and the operator's own come
     * last. Within each of those, always from the fullest zone.
     *
     * @param among all that stay unless chosen, for the zones' sizes
     * @param stale which to prefer when zones are level
     */
    static List<Member> first(
            int count, Collection<Member> candidates, Collection<Member> among, Pool pool, Predicate<Member> stale) {
        if (count <= 0) {
            return List.of();
        }
        Comparator<Member> preferred =
                Comparator.comparing((Member member) -> !stale.test(member)).thenComparing(Member::index);

        Predicate<Member> misplaced = pool.misplaced();
        Map<Integer, Map<String, Deque<Member>>> byRankAndZone = new TreeMap<>();
        candidates.stream()
                .sorted(preferred)
                .forEach(member -> byRankAndZone
                        .computeIfAbsent(rank(member, misplaced), unused -> new TreeMap<>())
                        .computeIfAbsent(member.zone(), unused -> new ArrayDeque<>())
                        .add(member));
        Map<String, Integer> sizes = Zones.sizes(among);
        Comparator<Member> fullestFirst = Comparator.comparing((Member member) -> -sizes.getOrDefault(member.zone(), 0))
                .thenComparing(preferred);
        List<Member> chosen = new ArrayList<>();
        for (Map<String, Deque<Member>> byZone : byRankAndZone.values()) {
            while (chosen.size() < count && !byZone.isEmpty()) {
                Deque<Member> zone =
                        Collections.min(byZone.values(), Comparator.comparing(Deque::getFirst, fullestFirst));
                Member next = zone.removeFirst();
                chosen.add(next);
                sizes.merge(next.zone(), -1, Integer::sum);
                byZone.values().removeIf(Deque::isEmpty);
            }
        }
        return chosen;
    }

    private static int rank(Member member, Predicate<Member> misplaced) {
        List<Boolean> ranks = List.of(
                member.has(Member.Trait.MARKED),
                member.isFailed(),
                isOrdinary(member) && member.stage() == Member.Stage.UNLAUNCHED,
                isOrdinary(member) && !member.isReady(),
                isOrdinary(member) && misplaced.test(member),
                isOrdinary(member),
                !member.has(Member.Trait.HOSTS_OPERATOR),
                true);
        return ranks.indexOf(true);
    }

    private static boolean isOrdinary(Member member) {
        return !member.has(Member.Trait.DO_NOT_DISRUPT) && !member.has(Member.Trait.HOSTS_OPERATOR);
    }
}
