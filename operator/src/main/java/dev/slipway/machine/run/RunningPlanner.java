package dev.slipway.machine.run;

import static java.util.Objects.requireNonNull;

import dev.slipway.api.ApiServerHealth;
import dev.slipway.api.Condition;
import dev.slipway.api.Machine;
import dev.slipway.api.MachinePhase;
import dev.slipway.api.MachineSpec;
import dev.slipway.api.Names;
import dev.slipway.api.ReadyState;
import dev.slipway.api.Reason;
import dev.slipway.api.Risk;
import dev.slipway.cloud.Instance;
import dev.slipway.cloud.inventory.InstancePresence;
import dev.slipway.cloud.inventory.ListingStatus;
import dev.slipway.kube.async.BackgroundCall;
import dev.slipway.machine.plan.CallErrors;
import dev.slipway.machine.plan.LaunchObservation;
import dev.slipway.machine.plan.Plan;
import dev.slipway.machine.plan.Step;
import dev.slipway.machine.plan.Wait;
import dev.slipway.machine.record.LaunchRecord;
import dev.slipway.machine.register.HandoffPlanner;
import dev.slipway.machine.register.JoinPlanner;
import dev.slipway.machine.register.TokenRenewal;
import dev.slipway.node.drain.DrainPlanner;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.certificates.v1.CertificateSigningRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Plans for a Machine that has its instance. It checks the instance, and delegates the handoff, the join and the Node. */
public final class RunningPlanner {
    private static final String NOT_CHECKED = "InstanceNotChecked";
    private static final Duration MAX_LISTING_AGE = Duration.ofMinutes(5);

    private RunningPlanner() {}

    /**
     * @param requests the CSRs made with the join credentials until the Node exists, and by the node from then on
     * @param nameIsTaken whether another instance's Node, or another Machine, has the node name
     * @param tags the tags that the instance should have; null when the NodeClass is not usable
     * @param handoff null unless one is open
     * @param attendedSince when this process first saw the Machine, or its last pause ended
     * @param drain null unless a reboot needs one
     * @param missingAddOn what the whole cluster lacks, if a worker that has not been Ready yet waits for it
     * @param joinsACluster whether a Cluster object stands for the Node's cluster, whose stale Nodes are then swept
     */
    public record Input(
            Machine machine,
            LaunchObservation observed,
            List<CertificateSigningRequest> requests,
            boolean nameIsTaken,
            @Nullable Map<String, String> tags,
            BackgroundCall.State<Map<String, String>> retag,
            BackgroundCall.State<Boolean> finishLaunch,
            HandoffPlanner.@Nullable Input handoff,
            Instant tokensRenewedAt,
            Instant attendedSince,
            DrainPlanner.@Nullable Input drain,
            @Nullable ReadyState missingAddOn,
            boolean joinsACluster) {

        public LaunchRecord launch() {
            return observed.launch();
        }

        public LaunchRecord.Binding binding() {
            return requireNonNull(launch().instance());
        }
    }

    public static Plan next(Input input, Instant now) {
        Plan plan = forInstance(input, now);
        Optional<String> extra = input.observed().extraInstances();
        if (!(plan instanceof Wait wait) || extra.isEmpty()) {
            return plan;
        }
        String note = extra.get() + ", and is billed until it is terminated";
        Wait noted = wait.withNote(note);
        return noted.withState(noted.readyState().withRisks(List.of(new Risk("ExtraInstance", "ExtraInstance", note))));
    }

    private static Plan forInstance(Input input, Instant now) {
        LaunchObservation observed = input.observed();
        LaunchRecord launch = input.launch();
        if (launch.failure() != null) {
            return failed(observed, launch.failure());
        }
        String instance = "instance " + input.binding().id();
        if (input.machine().getSpec().providerID() == null) {
            return Step.save(launch);
        }
        if (observed.lookup() instanceof InstancePresence.Gone gone) {
            return observed.fail(Reason.INSTANCE_GONE.value(), instance + " " + gone.why());
        }
        String because = observed.lookup()
                .present()
                .map(Instance::stateReason)
                .map(reason -> ": " + reason)
                .orElse("");
        if (observed.stateIs(Instance.State.STOPPED::equals)
                && InterruptionPlanner.isReclaimable(input.machine(), observed)) {
            // Nothing guarantees a stopped spot instance the capacity to start again.
            return observed.fail(Reason.INTERRUPTED.value(), "spot " + instance + " was stopped" + because);
        }
        if (observed.hasOnlyPartsLeft()) {
            return observed.fail(Reason.INSTANCE_GONE.value(), "only parts of " + instance + " are left");
        }
        Optional<Instance> notRunning =
                observed.lookup().present().filter(found -> !found.state().isAlive() && !found.isIncomplete());
        if (notRunning.isPresent() && notRunning.get().state().isEnding()) {
            return observed.fail(Reason.INSTANCE_GONE.value(), instance + " was terminated" + because);
        }
        if (RebootPlanner.isDue(input.machine(), observed)) {
            return RebootPlanner.next(input.machine(), observed, input.drain(), now);
        }
        if (!observed.duplicateNodes().isEmpty() && input.machine().getSpec().isWorker()) {
            return Wait.stalled(
                    MachinePhase.UNHEALTHY,
                    "DuplicateProviderID",
                    "Node " + String.join(" and ", observed.duplicateNodes()) + " also claims " + instance
                            + "; delete the Node that is not " + input.binding().nodeName());
        }
        Plan plan = launch.unfinished()
                ? FinishLaunchPlanner.next(input, () -> forRole(input, now), now)
                : forRole(input, now);
        if (plan instanceof Wait && notRunning.isPresent()) {
            return Wait.stalled(
                    MachinePhase.UNHEALTHY,
                    "InstanceStopped",
                    instance + " is stopped" + because + "; start it, or delete this Machine");
        }
        return plan instanceof Wait wait ? retag(input, wait, now) : plan;
    }

    private static Plan forRole(Input input, Instant now) {
        if (input.observed().waitsForCluster(input.machine())) {
            return whileClusterUnreachable(input);
        }
        if (TokenRenewal.isDue(input, now)) {
            return new Step(act -> act.launch().renewTokens(input.launch()));
        }
        Plan plan = forJoinOrNode(input, now);
        return plan instanceof Wait wait ? TokenRenewal.wakingFor(wait, input, now) : plan;
    }

    private static Plan forJoinOrNode(Input input, Instant now) {
        if (input.handoff() != null) {
            return HandoffPlanner.next(input, input.handoff(), now);
        }
        Node node = input.observed().node();
        if (!input.machine().getSpec().isWorker()) {
            return forOwnedMachine(input, node, now);
        }
        return node == null ? JoinPlanner.next(input, now) : NodePlanner.next(input, node, now);
    }

    private static Wait whileClusterUnreachable(Input input) {
        MachinePhase before = input.machine().getStatus().phase();
        return new Wait(
                NodePlanner.hasBooted(before) ? requireNonNull(before) : MachinePhase.BOOTING,
                input.observed().cluster().readyState(),
                Wait.SETTLED);
    }

    /** A control-plane Node is updated like a worker's, but only after the phase or stop that its owner waits for. */
    private static Plan forOwnedMachine(Input input, @Nullable Node node, Instant now) {
        Wait state = ownedMachineState(input, now);
        if (node == null || Names.isSet(input.machine(), Names.STOP)) {
            return state;
        }
        if (input.machine().getStatus().phase() != state.phase()) {
            return new Wait(state.phase(), state.readyState(), Wait.SOON);
        }
        return NodePlanner.next(input, node, now) instanceof Step step ? step : state;
    }

    private static Wait ownedMachineState(Input input, Instant now) {
        Machine machine = input.machine();
        String instance = "instance " + input.binding().id();
        if (machine.getSpec().roleOrDefault() != MachineSpec.Role.CONTROL_PLANE) {
            List<Risk> risks = notChecked(input, now).stream().toList();
            String message = instance + (risks.isEmpty() ? " is running" : " was last seen running");
            ReadyState ready = ReadyState.ready("InstanceRunning", message).withRisks(risks);
            return new Wait(MachinePhase.READY, ready, risks.isEmpty() ? MAX_LISTING_AGE : Wait.RECHECK_SLOW);
        }
        String server = "the API server on " + instance;
        return ApiServerHealth.serves(machine)
                ? new Wait(MachinePhase.READY, ReadyState.ready("Serving", server + " serves"), Wait.SETTLED)
                : Wait.waiting(
                        ApiServerHealth.of(machine).isPresent() ? MachinePhase.UNHEALTHY : MachinePhase.BOOTING,
                        Reason.WAITING_FOR_API_SERVER,
                        "waiting for " + server + " to be ready and behind the endpoint; Cluster "
                                + machine.getSpec().clusterName() + " says more",
                        Wait.SETTLED);
    }

    /** Only the cloud can show that an etcd Machine is gone. It stays Ready, or its owner would replace a sound member. */
    private static Optional<Risk> notChecked(Input input, Instant now) {
        Optional<Risk> hostFault = input.observed()
                .lookup()
                .present()
                .filter(instance -> instance.placement().namesAServer())
                .map(Instance::stateReason)
                .map(why -> new Risk(NOT_CHECKED, NOT_CHECKED, why));
        if (hostFault.isPresent()) {
            return hostFault;
        }
        ListingStatus listingStatus = input.observed().listingStatus();
        String account = input.launch().account();
        Instant lately = now.minus(MAX_LISTING_AGE);
        // A restarted operator has had no time to list, but keeps the warning that the last process reported.
        boolean hadTime = input.attendedSince().isBefore(lately)
                || Condition.isTrue(input.machine().getStatus().conditions(), NOT_CHECKED);
        String message = "the cloud has not been read for over five minutes, so a lost instance would go unnoticed";
        return hadTime && !listingStatus.listedSince(account, lately)
                ? Optional.of(new Risk(NOT_CHECKED, NOT_CHECKED, listingStatus.explain(message, account)))
                : Optional.empty();
    }

    private static Plan retag(Input input, Wait wait, Instant now) {
        Map<String, String> wanted = input.tags();
        BackgroundCall.State<Map<String, String>> call = input.retag();
        if (call.result() != null) {
            return Step.save(input.launch().retagged(call.result()));
        }
        if (wanted == null || wanted.equals(input.launch().tags())) {
            return wait;
        }
        if (call.isDue(now, Duration.ZERO) && input.observed().lookup() instanceof InstancePresence.Present) {
            return new Step(act -> act.instance().retag(input.launch(), wanted));
        }
        return call.error() == null
                ? wait
                : wait.withNote("its tags could not be changed: " + CallErrors.describe(call.error()));
    }

    /** The Node of a vanished instance is deleted at once, so that its pods can start elsewhere. */
    private static Plan failed(LaunchObservation observed, LaunchRecord.Cause failure) {
        boolean reclaimed = failure.is(Reason.INTERRUPTED) && observed.stateIs(Instance.State.STOPPED::equals);
        Node node = observed.node();
        if (node != null && (reclaimed || observed.isGone())) {
            return new Step(act -> act.node().delete(node));
        }
        String advice = failure.is(Reason.INSTANCE_GONE)
                ? "; delete this Machine"
                : "; the instance is kept, and billed, until this Machine is deleted";
        return new Wait(
                MachinePhase.FAILED, ReadyState.stalled(failure.reason(), failure.message() + advice), Wait.SETTLED);
    }
}
