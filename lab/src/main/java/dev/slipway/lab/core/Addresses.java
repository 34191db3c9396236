package dev.slipway.lab.core;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Hands out private addresses: 10.77.ZONE.x to real instances and 127.ZONE.x.y to the others. A freed address comes
 * round again only after all the rest, unless reuse is asked for.
 */
final class Addresses {
    private static final int FIRST_HOST = 10;
    private static final int HOSTS_PER_BLOCK = 240;
    private final Map<String, Deque<String>> freedByRange = new HashMap<>();
    private final Map<String, Integer> issuedByRange = new HashMap<>();

    Optional<String> take(int network, boolean real, boolean reuse) {
        String range = range(network, real);
        Deque<String> freed = freed(range);
        if (reuse && !freed.isEmpty()) {
            return Optional.of(freed.removeLast());
        }
        int issued = issuedByRange.getOrDefault(range, 0);
        if (issued == (real ? HOSTS_PER_BLOCK : 256 * HOSTS_PER_BLOCK)) {
            return Optional.ofNullable(freed.pollFirst());
        }
        issuedByRange.put(range, issued + 1);
        String block = real ? range : range + (issued / HOSTS_PER_BLOCK) + ".";
        return Optional.of(block + (FIRST_HOST + issued % HOSTS_PER_BLOCK));
    }

    void free(int network, boolean real, String address) {
        freed(range(network, real)).addLast(address);
    }

    private Deque<String> freed(String range) {
        return freedByRange.computeIfAbsent(range, key -> new ArrayDeque<>());
    }

    private static String range(int network, boolean real) {
        return (real ? "10.77." : "127.") + network + ".";
    }
}
