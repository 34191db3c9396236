package dev.slipway.machine.observe;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.api.ApiServerHealth;
import dev.slipway.api.DeletionSpec;
import dev.slipway.api.HandoffStatus;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.MachinePhase;
import dev.slipway.api.Names;
import dev.slipway.api.NodeClass;
import dev.slipway.api.NodeClassSpec;
import dev.slipway.api.ReadyState;
import dev.slipway.bootstrap.OwnerAdditions;
import dev.slipway.cloud.ConnectionConfig;
import dev.slipway.cloud.Instance;
import dev.slipway.cloud.connection.CloudConnection;
import dev.slipway.cloud.connection.ServerShares;
import dev.slipway.cloud.inventory.ListingStatus;
import dev.slipway.handoff.Handoffs;
import dev.slipway.kube.ApiErrors;
import dev.slipway.kube.async.BackgroundCall;
import dev.slipway.machine.MachineContext;
import dev.slipway.machine.delete.DeletionPlanner;
import dev.slipway.machine.launch.LaunchPlanner;
import dev.slipway.machine.launch.PlacementPlanner;
import dev.slipway.machine.plan.CallErrors;
import dev.slipway.machine.plan.LaunchObservation;
import dev.slipway.machine.plan.MachineObservation;
import dev.slipway.machine.plan.Stage;
import dev.slipway.machine.plan.Wait;
import dev.slipway.machine.record.HandoffRecord;
import dev.slipway.machine.record.LaunchRecord;
import dev.slipway.machine.register.HandoffPlanner;
import dev.slipway.machine.run.RebootPlanner;
import dev.slipway.machine.run.RunningPlanner;
import dev.slipway.machine.run.StopPlanner;
import dev.slipway.node.NodeHealth;
import dev.slipway.node.drain.Cordon;
import dev.slipway.node.drain.DrainPlanner;
import dev.slipway.node.drain.DrainedPods;
import dev.slipway.node.join.CsrPolicy;
import dev.slipway.node.join.JoinMethod;
import dev.slipway.nodeclass.DesiredRevision;
import dev.slipway.nodeclass.Revision;
import dev.slipway.nodeclass.RevisionStore;
import dev.slipway.target.ConnectionState;
import dev.slipway.target.Workloads;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.certificates.v1.CertificateSigningRequest;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads what the Machine's {@link Stage} needs and no more, so pods are listed only for a drain. It starts nothing. */
public final class MachineObserver {
    private final MachineContext context;
    private final MachineIndex index;
    private final LaunchObserver launches;
    private final NodeNameConflicts names;
    private final Parents parents;
    private final HomeControlPlane home;

    public MachineObserver(MachineContext context, MachineIndex index, Parents parents) {
        this.context = context;
        this.parents = parents;
        this.index = index;
        this.home = new HomeControlPlane(context, index);
        this.launches = new LaunchObserver(context, index);
        this.names = new NodeNameConflicts(context, index);
    }

    /** Invalid input and the API server's refusals become part of the observation. Any other failure is thrown. */
    public MachineObservation observe(Machine machine, InFlightCalls inFlight) {
        LaunchObservation observed = null;
        ReadyState failure;
        try {
            observed = launches.observe(machine, inFlight);
            return forStage(machine, observed, inFlight);
        } catch (InvalidInputException e) {
            failure = ReadyState.invalid(e.problems());
        } catch (KubernetesClientException e) {
            failure = ApiErrors.refusalOrThrow(e);
        }
        Instant now = context.clock().instant();
        Wait pause = parents.pause(machine).orElse(null);
        return new MachineObservation(
                machine, now, observed, Stage.UNKNOWN, failure, null, null, null, null, null, null, pause);
    }

    private MachineObservation forStage(Machine machine, @Nullable LaunchObservation observed, InFlightCalls inFlight) {
        Instant now = context.clock().instant();
        Stage stage = Stage.of(machine, observed, now);
        boolean stop = Names.isSet(machine, Names.STOP);
        if (!stop) {
            inFlight.stopping = null;
        }
        // A deleted Machine without a record may still have an instance to terminate or to stop.
        boolean search = stage == Stage.DELETE
                && observed == null
                && (machine.getSpec().providerID() != null || (stop && DeletionPlanner.hasHooks(machine)));
        return new MachineObservation(
                machine,
                now,
                observed,
                stage,
                null,
                stage == Stage.PLACE || search ? placement(machine, observed == null ? null : observed.launch()) : null,
                observed != null && (stage == Stage.LAUNCH || stage == Stage.ORPHAN)
                        ? launching(machine, observed, inFlight)
                        : null,
                stage == Stage.RUN ? running(machine, requireNonNull(observed), inFlight) : null,
                stage == Stage.INTERRUPTED ? drain(machine, requireNonNull(observed), null, inFlight) : null,
                stage == Stage.DELETE ? deletion(machine, observed, inFlight) : null,
                stop && observed != null ? stop(machine, observed, inFlight.stopping()) : null,
                // This is read last, so that a parent that was paused during a slow read still stops the step.
                parents.pause(machine).orElse(null));
    }

    private PlacementPlanner.Input placement(Machine machine, @Nullable LaunchRecord refused) {
        Key key = Key.of(machine);
        DesiredRevision desired = desiredRevision(machine);
        Optional<Revision> revision =
                desired instanceof DesiredRevision.Usable usable ? Optional.of(usable.revision()) : Optional.empty();
        Optional<NodeClass> nodeClass = context.classes().get(MachineContext.classOf(machine));
        Optional<ConnectionConfig> connection = revision.isPresent()
                ? revision.get().connection(context.clouds(), key.namespace(), nodeClass)
                : nodeClass.flatMap(found -> context.clouds().connectionConfig(key.namespace(), found.getSpec()));
        CloudConnection account =
                connection.map(context.clouds()::connectionFor).orElse(null);
        ListingStatus listing =
                account == null ? ListingStatus.NONE : account.inventory().listingStatus();
        String accountId = listing.account();
        JoinMethod join = context.joinMethod(machine);
        boolean takesOwnName = machine.getSpec().hasNode()
                && revision.isPresent()
                && account != null
                && !join.takesCloudName(
                        revision.get().spec(), account.provider().capabilities());
        PlacementPlanner.Servers servers =
                revision.flatMap(found -> servers(machine, found.spec())).orElse(null);
        return new PlacementPlanner.Input(
                machine,
                refused,
                desired,
                connection.orElse(null),
                listing,
                account == null || accountId == null
                        ? List.of()
                        : account.inventory().taggedFor(key, accountId),
                takesOwnName ? names.holder(machine) : null,
                account == null || servers != null
                        ? Map.of()
                        : account.unavailableOfferings().recent(),
                servers);
    }

    private Optional<PlacementPlanner.Servers> servers(Machine machine, NodeClassSpec spec) {
        ServerShares shares = context.clouds().servers();
        String namespace = Key.of(machine).namespace();
        String parent = Names.annotation(machine, Names.PARENT);
        String zone = machine.getSpec().zone();
        return shares.roomFor(namespace, parent, spec)
                .map(room -> (zone == null ? room : room.within(List.of(zone))).free())
                .map(free -> new PlacementPlanner.Servers(
                        free, free.isEmpty() ? shares.whyNone(namespace, parent, spec) : ""));
    }

    private static LaunchPlanner.Input launching(Machine machine, LaunchObservation observed, InFlightCalls inFlight) {
        InFlightCalls.Attempt attempt = inFlight.attempt(observed.launch());
        // The call's state is read first: a call sets its doubt before it shows as finished.
        BackgroundCall.State<Instance> call = attempt.call.state();
        return new LaunchPlanner.Input(
                machine,
                observed,
                call,
                attempt.inDoubtAt,
                attempt.inheritedAt,
                attempt.unanswered.get(),
                attempt.sendsWhileDeleting);
    }

    private RunningPlanner.Input running(Machine machine, LaunchObservation observed, InFlightCalls inFlight) {
        LaunchRecord launch = observed.launch();
        LaunchRecord.Binding binding = launch.instance();
        ConnectionState cluster = observed.cluster();
        List<CertificateSigningRequest> requests = List.of();
        boolean nameIsTaken = false;
        if (binding != null && observed.node() != null) {
            requests = cluster.require().bootstrapApi().requestsBy(CsrPolicy.username(binding.nodeName()));
        } else if (binding != null && cluster.isConnected()) {
            requests = observed.join().clientRequests(cluster, launch.identity().launchId());
            nameIsTaken = requests.stream().anyMatch(CsrPolicy::isPending) && names.isTaken(machine, binding);
        }
        Map<String, String> tags = context.revisionResolver()
                .usableClass(MachineContext.classOf(machine))
                .map(nodeClass -> nodeClass.getSpec().tags())
                .orElse(null);
        return new RunningPlanner.Input(
                machine,
                observed,
                requests,
                nameIsTaken,
                tags,
                inFlight.retag.state(),
                inFlight.finishLaunch.state(),
                launch.hasOpenHandoff() ? handoff(launch) : null,
                inFlight.attempt(launch).tokensRenewedAt,
                inFlight.attendedSince,
                RebootPlanner.needsDrain(machine, observed) ? drain(machine, observed, null, inFlight) : null,
                missingAddOn(machine, observed),
                context.targets().joinedBy(Key.of(machine), machine.getSpec()).isPresent());
    }

    private static @Nullable ReadyState missingAddOn(Machine machine, LaunchObservation observed) {
        Node node = observed.node();
        return node == null
                        || !machine.getSpec().isWorker()
                        || machine.getStatus().phase() == MachinePhase.READY
                ? null
                : NodeHealth.missingAddOns(node, observed.cluster().require().nodes()::all).stream()
                        .findFirst()
                        .orElse(null);
    }

    private HandoffPlanner.Input handoff(LaunchRecord launch) {
        HandoffRecord record = requireNonNull(launch.handoff());
        Key name = launch.handoffName();
        OwnerAdditions additions = context.revision(launch)
                .map(stored -> stored.revision().additions())
                .orElse(null);
        boolean awaitsOwner = record.state() == HandoffStatus.State.CLAIMED
                && additions != null
                && !additions.supplied().isEmpty();
        return new HandoffPlanner.Input(
                record,
                context.handoffs().written(name).orElse(Handoffs.Written.NOTHING),
                additions,
                awaitsOwner ? context.handoffs().supplied(name) : Map.of(),
                context.handoffs().attendedSince());
    }

    private StopPlanner.Input stop(Machine machine, LaunchObservation observed, InFlightCalls.Stopping stop) {
        return new StopPlanner.Input(
                machine, observed, stop.askedAt(), stop.call().state(), home.holdsQuorum(machine));
    }

    private DeletionPlanner.Input deletion(
            Machine machine, @Nullable LaunchObservation observed, InFlightCalls inFlight) {
        String missingOperator = home.missingOperator(machine).orElse(null);
        if (observed == null || missingOperator != null || !DeletionPlanner.needsDrain(machine, observed)) {
            return new DeletionPlanner.Input(machine, observed, null, null, anotherServes(machine), missingOperator);
        }
        Instant deletedAt = DeletionPlanner.deletedAt(machine);
        try {
            return new DeletionPlanner.Input(
                    machine, observed, drain(machine, observed, deletedAt, inFlight), null, false, null);
        } catch (KubernetesClientException e) {
            Instant now = context.clock().instant();
            DeletionSpec deletion = machine.getSpec().deletionOrDefault();
            if (!DrainPlanner.isOverdue(requireNonNull(observed.node()), deletedAt, deletion, now)) {
                throw e;
            }
            return new DeletionPlanner.Input(machine, observed, null, CallErrors.describe(e), false, null);
        }
    }

    private boolean anotherServes(Machine machine) {
        return !machine.getSpec().isWorker()
                && MachineContext.clusterOf(machine).stream()
                        .flatMap(cluster -> index.ofCluster(cluster).stream())
                        .anyMatch(other -> !other.isMarkedForDeletion() && ApiServerHealth.serves(other));
    }

    private DrainPlanner.Input drain(
            Machine machine, LaunchObservation observed, @Nullable Instant deletedAt, InFlightCalls inFlight) {
        Node node = requireNonNull(observed.node());
        String name = Names.of(node);
        Workloads workloads = context.target(machine).workloads();
        BackgroundCall.State<DrainPlanner.EvictionRound> evictions = inFlight.evictions.state();
        List<Pod> pods = Cordon.isCordoned(node) ? workloads.podsOn(name) : List.of();
        List<String> volumes = workloads.attachedVolumes(
                name, pods.stream().filter(DrainedPods::stays).toList());
        return new DrainPlanner.Input(
                node,
                deletedAt,
                machine.getSpec().deletionOrDefault(),
                pods,
                volumes,
                workloads.loadBalancers(),
                requireNonNullElse(evictions.result(), DrainPlanner.EvictionRound.NONE),
                evictions.running(),
                inFlight.failedPatch,
                inFlight.failedStatusPatch);
    }

    private DesiredRevision desiredRevision(Machine machine) {
        Optional<Key> inherited = MachineContext.inheritedRevision(machine);
        if (inherited.isEmpty()) {
            return context.revisionResolver().resolve(Key.of(machine), machine.getSpec(), "spec");
        }
        ConnectionState cluster = context.connectionState(machine);
        if (machine.getSpec().isWorker() && !cluster.isConnected()) {
            return new DesiredRevision.Blocked(cluster.readyState());
        }
        Optional<Revision> revision = context.revisions().load(inherited.get()).map(RevisionStore.Stored::revision);
        if (revision.isEmpty()) {
            String problem = "Secret " + inherited.get() + ", which holds this Machine's revision, does not exist";
            return new DesiredRevision.Blocked(
                    ReadyState.stalled("RevisionNotFound", problem + "; restore it, or delete this Machine"));
        }
        return revision.get().role() == machine.getSpec().roleOrDefault()
                ? new DesiredRevision.Usable(revision.get())
                : new DesiredRevision.Blocked(ReadyState.stalled(
                        "InvalidSpec", "spec.role: its parent's revision is for another role; delete this Machine"));
    }
}
