package dev.slipway.machine.run;

import dev.slipway.api.Machine;
import dev.slipway.api.MachinePhase;
import dev.slipway.api.Names;
import dev.slipway.api.ReadyState;
import dev.slipway.api.Reason;
import dev.slipway.cloud.CloudException;
import dev.slipway.cloud.Instance;
import dev.slipway.cloud.inventory.InstancePresence;
import dev.slipway.kube.async.BackgroundCall;
import dev.slipway.machine.delete.DeletionPlanner;
import dev.slipway.machine.launch.PlacementPlanner;
import dev.slipway.machine.plan.CallErrors;
import dev.slipway.machine.plan.LaunchObservation;
import dev.slipway.machine.plan.Plan;
import dev.slipway.machine.plan.Step;
import dev.slipway.machine.plan.Wait;
import dev.slipway.machine.record.LaunchRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * Plans for a Machine with the stop annotation. Other controllers take the reason {@code Stopped} as proof that nothing
 * runs, so it is reported only after a cloud read that began after the annotation was seen.
 */
public final class StopPlanner {
    private static final Duration ASK_AGAIN_AFTER = Duration.ofSeconds(20);

    private StopPlanner() {}

    /**
     * @param askedAt when this process first saw the annotation
     * @param holdsHomeQuorum whether the operator's own cluster would lose its quorum with this instance
     */
    public record Input(
            Machine machine,
            LaunchObservation observed,
            Instant askedAt,
            BackgroundCall.State<Boolean> call,
            boolean holdsHomeQuorum) {}

    /** A deletion takes priority, except that the instance is stopped while a hook or the drain holds the deletion. */
    public static boolean yieldsTo(Plan usual, Machine machine) {
        return machine.isMarkedForDeletion()
                && !(usual instanceof Wait wait
                        && (wait.phase() == MachinePhase.DRAINING
                                || wait.readyState().is(Reason.WAITING_FOR_HOOK)));
    }

    /** A Machine without a launch record may still have an instance that is tagged as its own. */
    public static Plan unrecorded(PlacementPlanner.Input input, Machine machine, Instant now) {
        boolean findable = input.connection() != null || machine.getSpec().providerID() != null;
        return (findable ? DeletionPlanner.findUnrecorded(input, now) : Optional.<Plan>empty())
                .map(plan -> plan instanceof Wait wait
                        ? new Wait(MachinePhase.PENDING, wait.readyState(), wait.recheck())
                        : plan)
                .orElseGet(() -> stopped(MachinePhase.PENDING, "no instance is launched"));
    }

    /** @param usual what would be done without the annotation */
    public static Plan next(Input input, Plan usual, Instant now) {
        LaunchObservation observed = input.observed();
        if (usual instanceof Step step && step.kind() != Step.Kind.PREPARE) {
            return usual;
        }
        LaunchRecord.Binding binding = observed.launch().instance();
        boolean failed = observed.launch().failure() != null;
        Optional<Instance> other = observed.others().stream()
                .filter(instance -> instance.state() != Instance.State.STOPPED)
                .findFirst();
        if (other.isPresent() && !observed.launch().isOpen()) {
            return observed.extraInstances()
                    .map(extra -> Wait.stalled(
                            MachinePhase.UNHEALTHY, Reason.STOP_REFUSED, extra + "; stop or terminate it yourself"))
                    .orElseGet(
                            () -> stopping(MachinePhase.UNHEALTHY, other.get().id(), ""));
        }
        if (binding == null) {
            // A launch that may have been sent must end first.
            return observed.launch().isOpen()
                    ? usual
                    : stopped(failed ? MachinePhase.FAILED : MachinePhase.PENDING, "no instance is launched");
        }
        MachinePhase phase = failed ? MachinePhase.FAILED : MachinePhase.UNHEALTHY;
        String instance = "instance " + binding.id();
        boolean wasConfirmed = ReadyState.of(input.machine().getStatus().conditions())
                .filter(state -> state.is(Reason.STOPPED))
                .isPresent();
        if (observed.lookup() instanceof InstancePresence.Gone gone) {
            return stopped(phase, instance + " " + gone.why());
        }
        if (!(observed.lookup() instanceof InstancePresence.Present present)) {
            return wasConfirmed
                    ? stopped(phase, instance + " is stopped")
                    : unconfirmed(
                            phase, observed, binding.id(), ": " + ((InstancePresence.Unknown) observed.lookup()).why());
        }
        if (present.instance().state() == Instance.State.STOPPED
                && (wasConfirmed || !present.seenAt().isBefore(input.askedAt()))) {
            return stopped(phase, instance + " is stopped");
        }
        RuntimeException error = input.call().error();
        boolean answered = input.call().result() != null || CloudException.is(error, CloudException.Kind.NOT_FOUND);
        if (present.instance().isIncomplete() && (wasConfirmed || (answered && observed.hasOnlyPartsLeft()))) {
            return stopped(phase, "only parts of " + instance + " are left");
        }
        if (!present.instance().state().isAlive() && !present.instance().isIncomplete()) {
            return unconfirmed(phase, observed, binding.id(), "");
        }
        if (!observed.capabilities().stop()) {
            String cloud = observed.launch().connection().cloud();
            return Wait.stalled(
                    phase,
                    Reason.STOP_REFUSED,
                    "the annotation " + Names.STOP + " is set, but " + cloud + " cannot stop instances; power off "
                            + binding.id() + " yourself, or remove the annotation");
        }
        if (input.holdsHomeQuorum()) {
            return Wait.stalled(
                    Wait.phaseOf(input.machine()),
                    Reason.STOP_REFUSED,
                    "the cluster that the operator runs in would lose its quorum without " + instance
                            + ", and nobody could then remove the annotation " + Names.STOP + "; remove it");
        }
        if (input.call().isDue(now, ASK_AGAIN_AFTER)) {
            return new Step(act -> act.instance().stop(observed.launch()));
        }
        if (error == null) {
            return unconfirmed(phase, observed, binding.id(), "");
        }
        // A cloud may refuse to stop an instance only because it is still starting.
        return present.instance().state() == Instance.State.PENDING
                ? unconfirmed(phase, observed, binding.id(), ": " + CallErrors.describe(error))
                : refused(phase, binding.id(), error);
    }

    private static Wait unconfirmed(MachinePhase phase, LaunchObservation observed, String instanceId, String detail) {
        String account = observed.launch().account();
        return PlacementPlanner.isDenied(observed.listingStatus(), account)
                ? PlacementPlanner.awaitListing(phase, observed.listingStatus(), account)
                : stopping(phase, instanceId, detail);
    }

    private static Wait refused(MachinePhase phase, String instanceId, RuntimeException error) {
        CloudException.Kind kind = CloudException.of(error).kind();
        String detail = ": " + CallErrors.describe(error);
        String refusal = "the cloud will not stop instance " + instanceId + detail + "; stop or terminate it yourself";
        return kind == CloudException.Kind.CREDENTIALS || kind == CloudException.Kind.CONFIGURATION
                ? Wait.stalled(phase, Reason.STOP_REFUSED, refusal)
                : stopping(phase, instanceId, detail);
    }

    private static Wait stopping(MachinePhase phase, String instanceId, String detail) {
        return Wait.waiting(
                phase,
                "Stopping",
                "waiting for the cloud to confirm that instance " + instanceId + " has stopped" + detail,
                Wait.SOON);
    }

    private static Wait stopped(MachinePhase phase, String fact) {
        String message = fact + "; nothing runs while the annotation " + Names.STOP + " is set";
        return Wait.waiting(phase, Reason.STOPPED, message, Wait.SETTLED);
    }
}
