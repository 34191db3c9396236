package dev.slipway.cluster;

import dev.slipway.api.ApiServerMark;
import dev.slipway.api.HandoffStatus;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.Names;
import dev.slipway.api.Verdict;
import dev.slipway.etcd.client.ClientTls;
import dev.slipway.etcd.plan.Host;
import dev.slipway.etcd.plan.Ledger;
import dev.slipway.kube.MergePatch;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Asks one cluster's API servers, tells its balancer, and takes {@link EndpointPlanner}'s steps. */
final class EndpointKeeper {
    private final ClusterSurroundings world;
    private final Balancer balancer;
    private final ApiServerProber prober;
    private BalancerProgress lastProgress = new BalancerProgress(Map.of(), Instant.EPOCH);

    /** @param troubles why each machine that ought to serve does not, by name */
    record Report(Map<String, String> troubles, @Nullable Verdict balancer, Duration lookAgain) {}

    EndpointKeeper(ClusterSurroundings world, Balancer balancer, ApiServerProber prober) {
        this.world = world;
        this.balancer = balancer;
        this.prober = prober;
    }

    /**
     * @param credentials null while the cluster's keys cannot be had; machines can still leave
     * @param ending whether the control plane is being taken down, so that no machine waits for a successor
     * @return empty after a write
     */
    Optional<Report> tend(Household home, @Nullable ClientTls credentials, boolean ending) {
        List<Machine> machines = home.controlPlane();
        ApiServerProber.Readings readings = credentials == null
                ? new ApiServerProber.Readings(Map.of(), Care.SETTLED)
                : prober.read(addresses(machines), credentials);
        var seen = new EndpointPlanner.Snapshot(
                machines, readings.byMachine(), wantedSeats(home, ending), withdrawn(home));
        var progress = balancer.sync(
                home.key(),
                home.cluster().getSpec().plane().endpoint(),
                machines.stream().filter(EndpointPlanner::isHooked).toList(),
                names(machines.stream().filter(machine -> EndpointPlanner.belongsIn(seen, machine))),
                name -> stillBelongsIn(seen, name));
        lastProgress = progress;
        Instant now = world.clock().instant();
        Optional<EndpointPlanner.Annotate> step = EndpointPlanner.next(seen, progress, now);
        if (step.isPresent()) {
            take(home, step.get());
            return Optional.empty();
        }
        Map<String, String> troubles = new TreeMap<>();
        for (Machine machine : machines) {
            String name = Names.of(machine);
            ApiServerProber.Reading reading = readings.byMachine().get(name);
            if (reading != null && !machine.isMarkedForDeletion() && !ApiServerMark.serves(machine)) {
                troubles.put(
                        name,
                        reading.isReady()
                                ? progress.why(name)
                                : reading.answer().trouble());
            }
        }
        return Optional.of(new Report(
                troubles,
                progress.problem().orElse(null),
                Collections.min(List.of(readings.lookAgain(), Duration.between(now, progress.lookAgainAt())))));
    }

    /** A foreground deletion marks the seats of an EtcdCluster that is protected, and whose machines therefore stay. */
    private static Set<String> wantedSeats(Household home, boolean ending) {
        boolean allStay = home.foundation()
                .filter(etcd -> etcd.isMarkedForDeletion()
                        && etcd.getSpec().protectsFromDeletion()
                        && !Names.isSet(etcd, Names.ORPHAN))
                .isPresent();
        if (allStay) {
            return home.controlPlane().stream()
                    .map(machine -> Host.seatOf(Names.of(machine)))
                    .collect(Collectors.toSet());
        }
        return names(home.seats().stream().filter(seat -> !ending && !seat.isMarkedForDeletion()));
    }

    private Set<String> withdrawn(Household home) {
        try {
            return home.foundation()
                    .flatMap(Ledger::of)
                    .map(ledger -> EndpointPlanner.withdrawn(
                            ledger,
                            home.controlPlane(),
                            lastProgress,
                            world.clock().instant()))
                    .orElse(Set.of());
        } catch (InvalidInputException e) {
            // The EtcdCluster reports a damaged ledger, and changes nothing meanwhile.
            return Set.of();
        }
    }

    /** Reads the Machines again, since one that is found missing may have been taken out by a newer leader. */
    private boolean stillBelongsIn(EndpointPlanner.Snapshot cached, String name) {
        List<Machine> machines = cached.machines().stream()
                .flatMap(machine -> world.machines().live(Key.of(machine)).stream())
                .toList();
        var live = new EndpointPlanner.Snapshot(machines, cached.readings(), cached.wantedSeats(), cached.withdrawn());
        return machines.stream()
                .anyMatch(machine -> Names.of(machine).equals(name) && EndpointPlanner.belongsIn(live, machine));
    }

    private void take(Household home, EndpointPlanner.Annotate step) {
        Machine marked =
                world.machines().patch(step.machine(), new MergePatch().annotation(step.annotation(), step.value()));
        if (!step.annotation().equals(Names.API_SERVER)) {
            return;
        }
        String server = "the API server on Machine " + Names.of(marked);
        if (ApiServerMark.serves(marked)) {
            world.events().normal(home.cluster(), "APIServerServing", server + " serves");
            world.targets().doubt(home.key());
        } else {
            world.events().warning(home.cluster(), "APIServerDown", server + " is down");
        }
    }

    /** Of those that may run an API server: one that waits for its handoff has started nothing. */
    private static Map<String, String> addresses(List<Machine> machines) {
        Map<String, String> addresses = new TreeMap<>();
        machines.stream()
                .filter(EndpointPlanner::isWatched)
                .filter(machine -> machine.getStatus().handoff() == null
                        || machine.getStatus().handoff().state().compareTo(HandoffStatus.State.ANSWERED) >= 0)
                .forEach(machine -> machine.getStatus()
                        .internalAddress()
                        .ifPresent(address -> addresses.put(Names.of(machine), address)));
        return addresses;
    }

    private static Set<String> names(Stream<? extends HasMetadata> objects) {
        return objects.map(Names::of).collect(Collectors.toSet());
    }
}
