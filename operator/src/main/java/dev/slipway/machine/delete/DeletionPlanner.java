package dev.slipway.machine.delete;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.api.Machine;
import dev.slipway.api.MachinePhase;
import dev.slipway.api.Names;
import dev.slipway.api.ReadyState;
import dev.slipway.api.Reason;
import dev.slipway.cloud.CloudException;
import dev.slipway.cloud.Instance;
import dev.slipway.cloud.inventory.InstancePresence;
import dev.slipway.cloud.inventory.ListingStatus;
import dev.slipway.machine.launch.PlacementPlanner;
import dev.slipway.machine.plan.CallErrors;
import dev.slipway.machine.plan.LaunchObservation;
import dev.slipway.machine.plan.Plan;
import dev.slipway.machine.plan.Step;
import dev.slipway.machine.plan.Wait;
import dev.slipway.machine.record.LaunchRecord;
import dev.slipway.node.drain.DrainPlanner;
import dev.slipway.target.ConnectionState;
import io.fabric8.kubernetes.api.model.Node;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Plans a deletion once any launch has ended: revoke the tokens, wait for pre-drain hooks, drain, wait for
 * pre-terminate hooks, terminate, wait for the cloud to confirm, delete the Node, and remove the finalizer. Each
 * reconcile works out again how far that has got.
 */
public final class DeletionPlanner {
    private static final Duration OPERATOR_STARTS_WITHIN = Duration.ofMinutes(10);

    private DeletionPlanner() {}

    /**
     * @param drain null when {@link #needsDrain} says no, or when {@code unlisted} is set
     * @param unlisted why the Node's pods could not be read, once the user's deadline has passed
     * @param anotherServes whether another control-plane Machine of this one's cluster serves
     * @param missingOperator why the operator on this Machine cannot be spared yet
     */
    public record Input(
            Machine machine,
            @Nullable LaunchObservation observed,
            DrainPlanner.@Nullable Input drain,
            @Nullable String unlisted,
            boolean anotherServes,
            @Nullable String missingOperator) {}

    /** A dead instance runs no pods, and its kubelet would never confirm an eviction. */
    public static boolean needsDrain(Machine machine, LaunchObservation observed) {
        return observed.node() != null && !observed.cluster().tearingDown() && mayRunPods(machine, observed);
    }

    private static boolean mayRunPods(Machine machine, LaunchObservation observed) {
        LaunchRecord.Binding binding = observed.launch().instance();
        if (binding == null
                || observed.isGone()
                || observed.hasOnlyPartsLeft()
                || !hooks(machine, Names.PRE_DRAIN_HOOK).isEmpty()) {
            return false;
        }
        boolean dead = observed.lookup() instanceof InstancePresence.Present present
                && (present.instance().state().isEnding()
                        // A stopped instance may have been started again since an older read.
                        || (present.instance().state() == Instance.State.STOPPED
                                && present.seenAt().isAfter(deletedAt(machine))));
        return !dead && observed.termination(binding.id()).needsToRun();
    }

    public static boolean isOrphaning(Machine machine) {
        return machine.isMarkedForDeletion() && Names.isSet(machine, Names.ORPHAN);
    }

    public static Instant deletedAt(Machine machine) {
        return Instant.parse(machine.getMetadata().getDeletionTimestamp());
    }

    /** Whether the cloud's instances have been listed since the deletion began. */
    public static boolean isListed(Machine machine, LaunchObservation observed) {
        return observed.listingStatus().listedSince(observed.launch().account(), deletedAt(machine));
    }

    /** Finds the instance of a Machine that has lost its launch record, so that it is not left running. */
    public static Optional<Plan> findUnrecorded(PlacementPlanner.Input input, Instant now) {
        Optional<Plan> adoption = PlacementPlanner.adoption(input).map(Plan.class::cast);
        if (adoption.isPresent() || input.isListed(now)) {
            return adoption;
        }
        if (input.connection() != null) {
            String account = requireNonNullElse(input.listingStatus().account(), "");
            return Optional.of(PlacementPlanner.awaitListing(MachinePhase.TERMINATING, input.listingStatus(), account));
        }
        String message = "the annotation " + Names.LAUNCH
                + " is gone, so finding the instance takes the NodeClass; restore that, or set " + Names.ORPHAN;
        return Optional.of(Wait.stalled(MachinePhase.TERMINATING, Reason.NODE_CLASS_NOT_FOUND, message));
    }

    public static Plan next(Input input, Instant now) {
        Machine machine = input.machine();
        LaunchObservation observed = input.observed();
        if (observed != null && observed.tokenMayLive()) {
            return observed.revokeTokens();
        }
        List<String> holding = hooks(machine, Names.PRE_DRAIN_HOOK);
        if (!holding.isEmpty()) {
            return held(MachinePhase.DRAINING, holding);
        }
        if (input.missingOperator() != null) {
            String message =
                    "it stays until the operator runs on the other control-plane machines: " + input.missingOperator();
            return now.isBefore(deletedAt(machine).plus(OPERATOR_STARTS_WITHIN))
                    ? Wait.waiting(MachinePhase.DRAINING, Reason.WAITING_FOR_OPERATOR, message, Wait.SOON)
                    : Wait.stalled(MachinePhase.DRAINING, Reason.WAITING_FOR_OPERATOR, message)
                            .within(Wait.RECHECK_SLOW);
        }
        if (input.drain() != null) {
            return Step.ofDrain(
                    input.drain(),
                    now,
                    wait -> new Wait(MachinePhase.DRAINING, wait.readyState(), wait.recheck()),
                    done -> terminate(machine, observed, done.cutShort(), now));
        }
        String cutShort = null;
        if (input.unlisted() != null) {
            cutShort = "spec.deletion.drainTimeout passed, and its pods cannot be listed: " + input.unlisted();
        } else if (observed != null && mayRunPods(machine, observed)) {
            ConnectionState cluster = observed.cluster();
            if (cluster.tearingDown()) {
                cutShort = "it was not drained: its Cluster is being deleted";
            } else if (!cluster.isConnected()) {
                Optional<Wait> wait = wasDrained(machine)
                        ? Optional.empty()
                        : UnreachableClusterPlanner.awaitCluster(machine, observed, input.anotherServes(), now);
                if (wait.isPresent()) {
                    return wait.get();
                }
                cutShort = "it was not drained, or its drain could not be checked: " + cluster.message();
            }
        }
        return terminate(machine, observed, cutShort, now);
    }

    /** Whether the Machine's status shows a step that comes after the drain. */
    private static boolean wasDrained(Machine machine) {
        return machine.getStatus().phase() == MachinePhase.TERMINATING
                && ReadyState.of(machine.getStatus().conditions())
                        .filter(readyState ->
                                readyState.is(Reason.WAITING_FOR_HOOK, Reason.TERMINATING, Reason.TERMINATION_REFUSED))
                        .isPresent();
    }

    private static Plan terminate(
            Machine machine, @Nullable LaunchObservation observed, @Nullable String cutShort, Instant now) {
        List<String> holding = hooks(machine, Names.PRE_TERMINATE_HOOK);
        if (!holding.isEmpty()) {
            return held(MachinePhase.TERMINATING, holding);
        }
        if (observed == null) {
            return Step.release(null, "it had no instance", false);
        }
        LaunchRecord launch = observed.launch();
        LaunchRecord.Binding binding = launch.instance();
        if (binding != null && !observed.isGone()) {
            // Only a read shows which Machine the instance is tagged for, so termination waits for a read that lags.
            return observed.stateIs(state -> !state.isEnding()) && observed.isTerminationDue(binding.id(), now)
                    ? new Step(act -> act.instance().terminate(launch, binding.id(), cutShort))
                    : awaitTermination(observed, binding.id());
        }
        for (Instance other : observed.others()) {
            if (!other.state().isEnding() && observed.isTerminationDue(other.id(), now)) {
                return observed.terminateOther(other, "is also tagged as this Machine's");
            }
        }
        if (!observed.others().isEmpty()) {
            return awaitTermination(observed, observed.others().get(0).id());
        }
        Node node = observed.node();
        if (node != null) {
            return new Step(act -> act.node().delete(node));
        }
        if (!isListed(machine, observed)) {
            return PlacementPlanner.awaitListing(MachinePhase.TERMINATING, observed.listingStatus(), launch.account());
        }
        Instant doubt = launch.refusedInDoubtAt();
        if (doubt != null && !observed.listingStatus().wouldShowLaunchAt(launch.account(), doubt)) {
            return Wait.settlingLaunch(
                    "waiting to learn whether a launch that was sent twice, and refused once, made an instance",
                    Wait.RECHECK_SLOW);
        }
        return Step.release(
                launch, binding == null ? "it had no instance" : "instance " + binding.id() + " is gone", false);
    }

    private static Wait awaitTermination(LaunchObservation observed, String instanceId) {
        RuntimeException error = observed.termination(instanceId).error();
        ListingStatus listing = observed.listingStatus();
        String account = observed.launch().account();
        String waiting = observed.launch().placement().namesAServer()
                ? "waiting for the server of instance " + instanceId + " to be cleaned"
                : "waiting for the cloud to confirm that instance " + instanceId + " is terminated";
        Optional<String> hostFault = hostFault(observed, instanceId);
        String message = error != null
                ? waiting + ": " + CallErrors.describe(error)
                : listing.whyUnavailable(account)
                        .or(() -> hostFault)
                        .or(() -> whyHostIsUnknown(observed))
                        .map(why -> waiting + ": " + why)
                        .orElse(waiting);
        return CloudException.is(error, CloudException.Kind.CREDENTIALS)
                        || CloudException.is(error, CloudException.Kind.CONFIGURATION)
                        || PlacementPlanner.isDenied(listing, account)
                        || hostFault.isPresent()
                ? Wait.stalled(MachinePhase.TERMINATING, Reason.TERMINATION_REFUSED, message)
                : Wait.waiting(
                        MachinePhase.TERMINATING,
                        Reason.TERMINATING,
                        message,
                        error == null ? Wait.RECHECK_SLOW : Wait.SOON);
    }

    private static Optional<String> whyHostIsUnknown(LaunchObservation observed) {
        return observed.lookup() instanceof InstancePresence.Unknown unknown
                        && observed.launch().placement().namesAServer()
                        && observed.launch().instance() != null
                        && observed.listingStatus().account() != null
                ? Optional.of(unknown.why())
                : Optional.empty();
    }

    /** A Host that cannot be cleaned stays taken until somebody mends it or gives it up. */
    private static Optional<String> hostFault(LaunchObservation observed, String instanceId) {
        return observed.tagged().stream()
                .filter(instance -> instance.id().equals(instanceId) && instance.state() == Instance.State.TERMINATING)
                .filter(instance -> instance.placement().namesAServer())
                .findFirst()
                .map(Instance::stateReason);
    }

    private static Wait held(MachinePhase phase, List<String> hooks) {
        return Wait.waiting(
                phase,
                Reason.WAITING_FOR_HOOK,
                "waiting for the annotation " + String.join(" and ", hooks) + " to be removed",
                Wait.SETTLED);
    }

    public static boolean hasHooks(Machine machine) {
        return !hooks(machine, Names.PRE_DRAIN_HOOK).isEmpty()
                || !hooks(machine, Names.PRE_TERMINATE_HOOK).isEmpty();
    }

    private static List<String> hooks(Machine machine, String prefix) {
        return machine.getMetadata().getAnnotations().keySet().stream()
                .filter(name -> name.startsWith(prefix))
                .sorted()
                .toList();
    }
}
