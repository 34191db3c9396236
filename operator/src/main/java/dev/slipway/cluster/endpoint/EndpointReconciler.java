package dev.slipway.cluster.endpoint;

import dev.slipway.api.ApiServerHealth;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.HandoffStatus;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.Names;
import dev.slipway.api.ReadyState;
import dev.slipway.cluster.ClusterContext;
import dev.slipway.cluster.ClusterResources;
import dev.slipway.cluster.plan.BalancerProgress;
import dev.slipway.cluster.plan.EndpointPlanner;
import dev.slipway.etcd.client.ClientTls;
import dev.slipway.etcd.plan.Ledger;
import dev.slipway.etcd.plan.MemberMachine;
import dev.slipway.etcd.plan.Wait;
import dev.slipway.kube.ApiErrors;
import dev.slipway.kube.MergePatch;
import dev.slipway.target.ConnectionState;
import dev.slipway.target.OperatorPods;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClientException;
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

/** Probes one Cluster's API servers, updates its load balancer, and takes {@link EndpointPlanner}'s steps. */
public final class EndpointReconciler {
    private final ClusterContext context;
    private final BalancerSync balancer;
    private final ApiServerProber prober;
    private BalancerProgress lastProgress = new BalancerProgress(Map.of(), Instant.EPOCH);

    /** @param troubles why each machine that ought to serve does not, by name */
    public record Report(
            Map<String, String> troubles, @Nullable ReadyState balancer, Duration recheckAfter) {}

    public EndpointReconciler(ClusterContext context, BalancerSync balancer, ApiServerProber prober) {
        this.context = context;
        this.balancer = balancer;
        this.prober = prober;
    }

    /**
     * Returns nothing after a write. Machines can leave even without {@code credentials}. While the control plane is
     * {@code ending}, no Machine waits for a successor.
     */
    public Optional<Report> reconcile(ClusterResources resources, @Nullable ClientTls credentials, boolean ending) {
        List<Machine> machines = resources.controlPlane();
        ApiServerProber.Readings readings = credentials == null
                ? new ApiServerProber.Readings(Map.of(), Wait.SETTLED)
                : prober.read(addresses(machines), credentials);
        var input = new EndpointPlanner.Input(
                machines,
                readings.byMachine(),
                wantedMembers(resources, ending),
                withdrawn(resources),
                lackingOperator(resources, readings));
        var progress = balancer.sync(
                resources.key(),
                resources.cluster().getSpec().controlPlaneOrThrow().endpoint(),
                machines.stream().filter(EndpointPlanner::isHooked).toList(),
                names(machines.stream().filter(machine -> EndpointPlanner.belongsIn(input, machine))),
                name -> stillBelongsIn(input, name));
        lastProgress = progress;
        Instant now = context.clock().instant();
        Optional<EndpointPlanner.Annotate> step = EndpointPlanner.next(input, progress, now);
        if (step.isPresent()) {
            take(resources, step.get());
            return Optional.empty();
        }
        Map<String, String> troubles = new TreeMap<>();
        for (Machine machine : machines) {
            String name = Names.of(machine);
            ApiServerProber.Reading reading = readings.byMachine().get(name);
            if (reading != null && !machine.isMarkedForDeletion() && !ApiServerHealth.serves(machine)) {
                troubles.put(
                        name,
                        reading.isReady()
                                ? input.unfit().getOrDefault(name, progress.why(name))
                                : reading.answer().trouble());
            }
        }
        return Optional.of(new Report(
                troubles,
                progress.problem().orElse(null),
                Collections.min(List.of(
                        input.unfit().isEmpty() ? Wait.SETTLED : Wait.SOON,
                        readings.recheckAfter(),
                        Duration.between(now, progress.recheckAt())))));
    }

    /**
     * In the operator's own cluster, a successor serves only once it runs the operator as its predecessor does. One that cannot
     * pull the image then fails like one with a wrong flag: its predecessor stays, and reverting the edit removes it.
     */
    private Map<String, String> lackingOperator(ClusterResources resources, ApiServerProber.Readings readings) {
        Map<String, String> lacking = new TreeMap<>();
        for (Machine machine : resources.isHome() ? resources.controlPlane() : List.<Machine>of()) {
            String name = Names.of(machine);
            ApiServerProber.Reading reading = readings.byMachine().get(name);
            if (ApiServerHealth.of(machine).isEmpty() && reading != null && reading.isReady()) {
                resources.controlPlane().stream()
                        .filter(other -> ApiServerHealth.serves(other)
                                && MemberMachine.slotOf(Names.of(other)).equals(MemberMachine.slotOf(name)))
                        .findFirst()
                        .flatMap(predecessor -> whyNotInPlaceOf(predecessor, machine, resources))
                        .ifPresent(why -> lacking.put(name, why));
            }
        }
        return lacking;
    }

    private Optional<String> whyNotInPlaceOf(Machine predecessor, Machine successor, ClusterResources resources) {
        ConnectionState connection = context.targets().connectionState(resources.key());
        try {
            return connection
                    .connected()
                    .map(cluster -> OperatorPods.whyNotReady(successor, cluster)
                            .filter(unused -> OperatorPods.hasStarted(predecessor, cluster)))
                    .orElse(Optional.of(connection.message()));
        } catch (KubernetesClientException e) {
            return Optional.of("the operator's pods cannot be listed: " + ApiErrors.describe(e));
        }
    }

    /** A foreground deletion marks the EtcdMembers of a protected EtcdCluster too, although their Machines stay. */
    private static Set<String> wantedMembers(ClusterResources resources, boolean ending) {
        EtcdCluster etcd = resources.ownEtcd().orElse(null);
        if (etcd != null
                && etcd.isMarkedForDeletion()
                && (resources.isHome() || etcd.getSpec().deletionProtectionOrDefault())
                && !Names.isSet(etcd, Names.ORPHAN)) {
            return resources.controlPlane().stream()
                    .map(machine -> MemberMachine.slotOf(Names.of(machine)))
                    .collect(Collectors.toSet());
        }
        return names(resources.members().stream().filter(member -> !ending && !member.isMarkedForDeletion()));
    }

    private Set<String> withdrawn(ClusterResources resources) {
        try {
            Ledger ledger = resources.ownEtcd().flatMap(Ledger::of).orElse(null);
            Instant now = context.clock().instant();
            return ledger == null
                    ? Set.of()
                    : EndpointPlanner.withdrawn(ledger, resources.controlPlane(), lastProgress, now);
        } catch (InvalidInputException e) {
            // The EtcdCluster reports a damaged ledger, and changes nothing meanwhile.
            return Set.of();
        }
    }

    /** A Machine that is missing from the load balancer may have been taken out by a newer leader. */
    private boolean stillBelongsIn(EndpointPlanner.Input cached, String name) {
        List<Machine> machines = cached.machines().stream()
                .flatMap(machine -> context.machines().live(Key.of(machine)).stream())
                .toList();
        var live = new EndpointPlanner.Input(
                machines, cached.readings(), cached.wantedMembers(), cached.withdrawn(), cached.unfit());
        return machines.stream()
                .anyMatch(machine -> Names.of(machine).equals(name) && EndpointPlanner.belongsIn(live, machine));
    }

    private void take(ClusterResources resources, EndpointPlanner.Annotate step) {
        Machine marked =
                context.machines().patch(step.machine(), new MergePatch().annotation(step.annotation(), step.value()));
        if (!step.annotation().equals(Names.API_SERVER)) {
            return;
        }
        String server = "the API server on Machine " + Names.of(marked);
        if (ApiServerHealth.serves(marked)) {
            context.events().normal(resources.cluster(), "APIServerServing", server + " serves");
            context.targets().recheck(resources.key());
        } else {
            context.events().warning(resources.cluster(), "APIServerDown", server + " is down");
        }
    }

    /** A machine that still waits for its handoff has started no API server. */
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
