package dev.slipway.cluster.plan;

import dev.slipway.api.ApiServerHealth;
import dev.slipway.api.KubernetesVersion;
import dev.slipway.api.Machine;
import dev.slipway.api.Names;
import dev.slipway.cluster.endpoint.ApiServerProber;
import dev.slipway.etcd.plan.Ledger;
import dev.slipway.etcd.plan.MemberMachine;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Decides which control-plane Machines belong behind the endpoint, and keeps their pre-drain hook and their {@link
 * ApiServerHealth} up to date.
 *
 * <p>The hook goes on before a Machine is registered and comes off after it is out, so none is drained while it gets
 * traffic. A failing {@code /readyz} takes no Machine out: the fault may be the operator's own, and the load balancer
 * has health checks.
 */
public final class EndpointPlanner {
    private static final int MISSES_UNTIL_DOWN = 3;

    private EndpointPlanner() {}

    /**
     * @param withdrawn the Machines whose etcd member has stopped serving, or is about to
     * @param unfit why a new Machine may not count as serving yet, whatever its API server says, by name
     */
    public record Input(
            List<Machine> machines,
            Map<String, ApiServerProber.Reading> readings,
            Set<String> wantedMembers,
            Set<String> withdrawn,
            Map<String, String> unfit) {}

    public record Annotate(
            Machine machine, String annotation, @Nullable String value) {}

    public static boolean isHooked(Machine machine) {
        return Names.annotation(machine, Names.ENDPOINT_HOOK) != null;
    }

    static boolean isDead(Machine machine) {
        return machine.getStatus().failureMessage() != null || Names.annotation(machine, Names.RETIRED) != null;
    }

    /** A dead Machine is not probed, because its address may be another instance's by now. */
    public static boolean isWatched(Machine machine) {
        return !isDead(machine) && (isHooked(machine) || !machine.isMarkedForDeletion());
    }

    /**
     * The etcd planner waits for the hooks of these Machines to come off. A defragmentation can wait, so its Machine is
     * taken out only while the load balancer sends traffic to all the others, which that planner cannot see.
     */
    public static Set<String> withdrawn(Ledger ledger, List<Machine> machines, BalancerProgress balancer, Instant now) {
        Set<String> withdrawn = ledger.members().stream()
                .filter(entry -> ledger.isDoing(Ledger.Change.Kind.REMOVE, entry.machine())
                        || ledger.isDoing(Ledger.Change.Kind.VACATE, entry.machine())
                        || (entry.id() != null && !entry.voter()))
                .map(Ledger.Entry::machine)
                .collect(Collectors.toCollection(HashSet::new));
        ledger.defragmenting(now).map(Ledger.Entry::machine).ifPresent(name -> {
            List<Machine> others = machines.stream()
                    .filter(machine -> isHooked(machine) && !Names.of(machine).equals(name))
                    .toList();
            boolean isOut =
                    machines.stream().noneMatch(machine -> Names.of(machine).equals(name) && isHooked(machine));
            boolean othersTakeTraffic = !others.isEmpty()
                    && others.stream()
                            .allMatch(other -> ApiServerHealth.serves(other) && balancer.isIn(Names.of(other)));
            if (isOut || othersTakeTraffic) {
                withdrawn.add(name);
            }
        });
        return withdrawn;
    }

    public static boolean belongsIn(Input input, Machine machine) {
        return isHooked(machine)
                && !isDead(machine)
                && !input.withdrawn().contains(Names.of(machine))
                && (!machine.isMarkedForDeletion() || awaitsSuccessor(input, machine));
    }

    public static Optional<Annotate> next(Input input, BalancerProgress balancer, Instant now) {
        return input.machines().stream()
                .flatMap(machine ->
                        hook(input, machine, balancer).or(() -> health(input, machine, balancer, now)).stream())
                .findFirst();
    }

    /** A deleted Machine serves until its successor does, so that even a cluster of one has no outage. */
    private static boolean awaitsSuccessor(Input input, Machine machine) {
        String member = MemberMachine.slotOf(Names.of(machine));
        return ApiServerHealth.serves(machine)
                && input.wantedMembers().contains(member)
                && input.machines().stream()
                        .noneMatch(
                                other -> MemberMachine.slotOf(Names.of(other)).equals(member)
                                        && !other.isMarkedForDeletion()
                                        && !isDead(other)
                                        && ApiServerHealth.serves(other));
    }

    private static Optional<Annotate> hook(Input input, Machine machine, BalancerProgress balancer) {
        String name = Names.of(machine);
        ApiServerProber.Reading reading = input.readings().get(name);
        if (!machine.isMarkedForDeletion() && !input.withdrawn().contains(name)) {
            return !isHooked(machine) && reading != null && reading.isReady()
                    ? Optional.of(new Annotate(
                            machine,
                            Names.ENDPOINT_HOOK,
                            "Cluster/" + machine.getSpec().clusterName()))
                    : Optional.empty();
        }
        return isHooked(machine) && !belongsIn(input, machine) && balancer.isOut(name)
                ? Optional.of(new Annotate(machine, Names.ENDPOINT_HOOK, null))
                : Optional.empty();
    }

    private static Optional<Annotate> health(Input input, Machine machine, BalancerProgress balancer, Instant now) {
        String name = Names.of(machine);
        ApiServerProber.Reading reading = input.readings().get(name);
        ApiServerHealth health = ApiServerHealth.of(machine).orElse(null);
        KubernetesVersion version = reading == null ? null : reading.answer().version();
        ApiServerHealth next = null;
        if (health != null && health.serving()) {
            boolean isDown = reading != null
                    && reading.misses() >= MISSES_UNTIL_DOWN
                    && !input.withdrawn().contains(name);
            if (isDead(machine) || isDown) {
                next = new ApiServerHealth(false, now, health.version());
            }
        } else if (version != null
                && (health != null || (balancer.isIn(name) && !input.unfit().containsKey(name)))) {
            next = new ApiServerHealth(true, now, version);
        }
        return Optional.ofNullable(next).map(changed -> new Annotate(machine, Names.API_SERVER, changed.text()));
    }
}
