package dev.slipway.cluster;

import dev.slipway.api.ApiServerMark;
import dev.slipway.api.KubernetesVersion;
import dev.slipway.api.Machine;
import dev.slipway.api.Names;
import dev.slipway.etcd.plan.Host;
import dev.slipway.etcd.plan.Ledger;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Decides which control-plane machines belong behind the endpoint, and keeps each one's hook and mark true.
 *
 * <p>The hook goes on before a machine is registered and comes off after it is out, so none is drained while it gets
 * traffic. A failing {@code /readyz} takes no machine out: the fault may be the operator's own, and the balancer has health
 * checks.
 */
final class EndpointPlanner {
    /** One slow answer is no outage. */
    private static final int MISSES_UNTIL_DOWN = 3;

    private EndpointPlanner() {}

    /**
     * @param wantedSeats the EtcdMembers that are to keep a machine
     * @param withdrawn the Machines whose etcd member is about to stop serving, or has
     */
    record Snapshot(
            List<Machine> machines,
            Map<String, ApiServerProber.Reading> readings,
            Set<String> wantedSeats,
            Set<String> withdrawn) {}

    /** @param value null to remove it */
    record Annotate(
            Machine machine, String annotation, @Nullable String value) {}

    static boolean isHooked(Machine machine) {
        return Names.annotation(machine, Names.ENDPOINT_HOOK) != null;
    }

    static boolean isDead(Machine machine) {
        return machine.getStatus().failureMessage() != null || Names.annotation(machine, Names.RETIRED) != null;
    }

    /** Whether its API server is worth asking. A dead machine's address may be another's by now. */
    static boolean isWatched(Machine machine) {
        return !isDead(machine) && (isHooked(machine) || !machine.isMarkedForDeletion());
    }

    /**
     * etcd's planner waits for the hooks of these to come off. A defragmentation can wait, so its machine is taken out
     * only while all the others get traffic.
     */
    static Set<String> withdrawn(Ledger ledger, List<Machine> machines, BalancerProgress balancer, Instant now) {
        Set<String> withdrawn = ledger.members().stream()
                .filter(entry -> ledger.isDoing(Ledger.Change.Kind.REMOVE, entry.machine())
                        || (entry.id() != null && !entry.voter()))
                .map(Ledger.Entry::machine)
                .collect(Collectors.toCollection(HashSet::new));
        ledger.defragmenting(now).map(Ledger.Entry::machine).ifPresent(name -> {
            List<Machine> others = machines.stream()
                    .filter(machine -> isHooked(machine) && !Names.of(machine).equals(name))
                    .toList();
            boolean isOut =
                    machines.stream().noneMatch(machine -> Names.of(machine).equals(name) && isHooked(machine));
            boolean hasStandIns = !others.isEmpty()
                    && others.stream().allMatch(other -> ApiServerMark.serves(other) && balancer.isIn(Names.of(other)));
            if (isOut || hasStandIns) {
                withdrawn.add(name);
            }
        });
        return withdrawn;
    }

    static boolean belongsIn(Snapshot seen, Machine machine) {
        return isHooked(machine)
                && !isDead(machine)
                && !seen.withdrawn().contains(Names.of(machine))
                && (!machine.isMarkedForDeletion() || awaitsSuccessor(seen, machine));
    }

    static Optional<Annotate> next(Snapshot seen, BalancerProgress balancer, Instant now) {
        return seen.machines().stream()
                .flatMap(machine -> hook(seen, machine, balancer).or(() -> mark(seen, machine, balancer, now)).stream())
                .findFirst();
    }

    /** Deleting a Machine by hand then costs no API server, and a cluster of one no outage. */
    private static boolean awaitsSuccessor(Snapshot seen, Machine machine) {
        String seat = Host.seatOf(Names.of(machine));
        return ApiServerMark.serves(machine)
                && seen.wantedSeats().contains(seat)
                && seen.machines().stream()
                        .noneMatch(other -> Host.seatOf(Names.of(other)).equals(seat)
                                && !other.isMarkedForDeletion()
                                && !isDead(other)
                                && ApiServerMark.serves(other));
    }

    private static Optional<Annotate> hook(Snapshot seen, Machine machine, BalancerProgress balancer) {
        String name = Names.of(machine);
        ApiServerProber.Reading reading = seen.readings().get(name);
        if (!machine.isMarkedForDeletion() && !seen.withdrawn().contains(name)) {
            return !isHooked(machine) && reading != null && reading.isReady()
                    ? Optional.of(new Annotate(
                            machine,
                            Names.ENDPOINT_HOOK,
                            "Cluster/" + machine.getSpec().clusterName()))
                    : Optional.empty();
        }
        return isHooked(machine) && !belongsIn(seen, machine) && balancer.isOut(name)
                ? Optional.of(new Annotate(machine, Names.ENDPOINT_HOOK, null))
                : Optional.empty();
    }

    private static Optional<Annotate> mark(Snapshot seen, Machine machine, BalancerProgress balancer, Instant now) {
        String name = Names.of(machine);
        ApiServerProber.Reading reading = seen.readings().get(name);
        ApiServerMark mark = ApiServerMark.of(machine).orElse(null);
        KubernetesVersion version = reading == null ? null : reading.answer().version();
        ApiServerMark next = null;
        if (mark != null && mark.serving()) {
            boolean isDown = reading != null
                    && reading.misses() >= MISSES_UNTIL_DOWN
                    && !seen.withdrawn().contains(name);
            if (isDead(machine) || isDown) {
                next = new ApiServerMark(false, now, mark.version());
            }
        } else if (version != null && (mark != null || balancer.isIn(name))) {
            next = new ApiServerMark(true, now, version);
        }
        return Optional.ofNullable(next).map(changed -> new Annotate(machine, Names.API_SERVER, changed.text()));
    }
}
