package dev.slipway.cluster;

import dev.slipway.api.EndpointSpec;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.Names;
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
import java.util.function.Predicate;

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
    private final Map<Key, Backends> byCluster = new ConcurrentHashMap<>();

    private record Backends(Map<String, Backend> byMachine, BackgroundCall<Boolean> round) {}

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
     * @param stillWanted asked on another thread just before a machine is added, and may block
     */
    BalancerProgress sync(
            Key cluster,
            EndpointSpec endpoint,
            List<Machine> machines,
            Set<String> wanted,
            Predicate<String> stillWanted) {
        Instant now = clock.instant();
        Backends backends = byCluster.computeIfAbsent(
                cluster, unused -> new Backends(new TreeMap<>(), new BackgroundCall<>(clock)));
        Map<String, Backend> before = new HashMap<>(backends.byMachine());
        backends.byMachine().clear();
        for (Machine machine : machines) {
            String name = Names.of(machine);
            var wish = new Backend.Wish(
                    Key.of(machine),
                    endpoint,
                    Whereabouts.of(machine, clouds).orElse(null),
                    machine.getSpec().providerID() != null,
                    wanted.contains(name));
            Backend known = before.get(name);
            backends.byMachine().put(name, known != null && known.wish().equals(wish) ? known : new Backend(wish, now));
        }
        // Read before the backends, so that a round which ends in between is never missed.
        BackgroundCall.State<Boolean> round = backends.round().state();
        Map<String, BalancerProgress.Place> places = new TreeMap<>();
        backends.byMachine().forEach((name, backend) -> places.put(name, backend.place(hasStopped(backend), now)));
        return new BalancerProgress(places, advance(cluster, backends, round, stillWanted, now));
    }

    void forget(Key cluster) {
        byCluster.remove(cluster);
    }

    /** Starts a round if one is due, and returns when to be called again. */
    private Instant advance(
            Key cluster,
            Backends backends,
            BackgroundCall.State<Boolean> round,
            Predicate<String> stillWanted,
            Instant now) {
        List<Backend> all = List.copyOf(backends.byMachine().values());
        List<Backend> due = all.stream().filter(backend -> backend.isDue(now)).toList();
        if (!due.isEmpty() && round.isDue(now, Duration.ZERO)) {
            Whereabouts first = due.get(0).whereabouts();
            Account account = clouds.account(first.connection());
            List<Backend> batch = due.stream()
                    .filter(backend -> backend.sharesAccountWith(first))
                    .toList();
            var calls = new BalancerRound(account, clouds.installation(), batch, stillWanted, clock);
            backends.round().start(account.changes(), calls::run, () -> wake.accept(cluster));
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
