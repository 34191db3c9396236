package dev.slipway.cluster;

import dev.slipway.api.EndpointSpec;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.cloud.Account;
import dev.slipway.cloud.BackgroundCall;
import dev.slipway.cloud.Clouds;
import dev.slipway.machine.Whereabouts;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;

/**
 * Keeps the user's load balancer in step with a Cluster's control-plane Machines.
 *
 * <p>It stores nothing: after a restart it reads the balancer again, and its waits begin anew. One round of calls at a
 * time runs for each Cluster, so that a removal never overtakes the addition before it.
 */
final class Balancer {
    /** A round wakes the Cluster when it ends, so this is only a backstop. */
    private static final Duration ROUND_PATIENCE = Duration.ofSeconds(30);

    private final Clouds clouds;
    private final InstantSource clock;
    private final Consumer<Key> wake;
    private final Map<Key, Roster> rosters = new ConcurrentHashMap<>();

    private record Roster(Map<String, Backend> backends, BackgroundCall<Boolean> round) {}

    Balancer(Clouds clouds, InstantSource clock, Consumer<Key> wake) {
        this.clouds = clouds;
        this.clock = clock;
        this.wake = wake;
    }

    /**
     * Never blocks. Only one thread at a time may call it for one Cluster.
     *
     * @param machines the wanted ones become members and the others cease to be. One that is left out is left alone
     * @param wanted names
     */
    BalancerProgress sync(Key cluster, EndpointSpec endpoint, List<Machine> machines, Set<String> wanted) {
        Instant now = clock.instant();
        Roster roster =
                rosters.computeIfAbsent(cluster, unused -> new Roster(new TreeMap<>(), new BackgroundCall<>(clock)));
        Map<String, Backend> before = new HashMap<>(roster.backends());
        roster.backends().clear();
        for (Machine machine : machines) {
            String name = machine.getMetadata().getName();
            var wish = new Backend.Wish(
                    Key.of(machine),
                    endpoint,
                    Whereabouts.of(machine, clouds).orElse(null),
                    machine.getSpec().providerID() != null,
                    wanted.contains(name));
            Backend known = before.get(name);
            roster.backends().put(name, known != null && known.wish().equals(wish) ? known : new Backend(wish, now));
        }
        // Read before the backends, so that a round which ends in between is never missed.
        BackgroundCall.State<Boolean> round = roster.round().state();
        Map<String, BalancerProgress.Place> places = new TreeMap<>();
        roster.backends().forEach((name, backend) -> places.put(name, backend.place(hasStopped(backend), now)));
        return new BalancerProgress(places, advance(cluster, roster, round, now));
    }

    void forget(Key cluster) {
        rosters.remove(cluster);
    }

    /** Starts a round if one is due, and returns when to be called again. */
    private Instant advance(Key cluster, Roster roster, BackgroundCall.State<Boolean> round, Instant now) {
        List<Backend> all = List.copyOf(roster.backends().values());
        List<Backend> due = all.stream().filter(backend -> backend.isDue(now)).toList();
        if (!due.isEmpty() && round.isDue(now, Duration.ZERO)) {
            Whereabouts first = due.get(0).whereabouts();
            Account account = clouds.account(first.connection());
            List<Backend> batch = due.stream()
                    .filter(backend -> backend.sharesAccountWith(first))
                    .toList();
            var calls = new BalancerRound(account, clouds.installation(), batch, clock);
            roster.round().start(account.changes(), calls::run, () -> wake.accept(cluster));
        }
        Instant latest = now.plus(due.isEmpty() ? Backend.REREAD_AFTER : ROUND_PATIENCE);
        return all.stream()
                .flatMap(Backend::deadlines)
                .filter(now::isBefore)
                .reduce(latest, BinaryOperator.minBy(Comparator.<Instant>naturalOrder()));
    }

    /** An instance that no longer runs has no connections to drain. */
    private boolean hasStopped(Backend backend) {
        Whereabouts at = backend.wish().whereabouts();
        if (at == null
                || backend.wish().wanted()
                || backend.wish().endpoint().cloud().isEmpty()) {
            return false;
        }
        return clouds
                .account(at.connection())
                .inventory()
                .taggedFor(backend.wish().machine(), at.account())
                .stream()
                .anyMatch(instance -> instance.id().equals(at.instanceId())
                        && !instance.state().isAlive());
    }
}
