package dev.slipway.machine;

import static java.util.Objects.requireNonNull;

import dev.slipway.api.ApiServerMark;
import dev.slipway.api.Formats;
import dev.slipway.api.Machine;
import dev.slipway.api.MachinePhase;
import dev.slipway.api.MachineSpec;
import dev.slipway.api.Names;
import dev.slipway.api.Problem;
import dev.slipway.api.Verdict;
import dev.slipway.cloud.BackgroundCall;
import dev.slipway.cloud.Instance;
import dev.slipway.cloud.Lookup;
import dev.slipway.kube.JsonPatch;
import dev.slipway.node.Admission;
import dev.slipway.node.DrainPlanner;
import dev.slipway.node.NodeHealth;
import dev.slipway.node.NodeLink;
import dev.slipway.node.NodeRules;
import dev.slipway.node.Ruling;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.certificates.v1.CertificateSigningRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Plans for a Machine that has its instance: lets the kubelet in, dresses its Node, and says how both are. */
final class LifePlanner {
    /** Kubernetes keeps an approved request, which shows what key a token was used for, no longer. */
    private static final Duration LONGEST_JOIN = Duration.ofHours(1);

    private LifePlanner() {}

    /**
     * @param requests by the join token until the Node exists, and by the node from then on
     * @param nameIsTaken whether another instance's Node, or another Machine, has the node name
     * @param tags those that the instance should have; null when the class cannot say
     * @param handoff null unless one is open
     */
    record Snapshot(
            Machine machine,
            Sighting sighting,
            List<CertificateSigningRequest> requests,
            boolean nameIsTaken,
            @Nullable Map<String, String> tags,
            BackgroundCall.State<Map<String, String>> retag,
            HandoffPlanner.@Nullable Snapshot handoff,
            Instant tokensRenewedAt) {

        LaunchRecord launch() {
            return sighting.launch();
        }

        LaunchRecord.Binding binding() {
            return requireNonNull(launch().instance());
        }
    }

    static Plan next(Snapshot seen, Instant now) {
        Plan plan = forInstance(seen, now);
        Optional<String> strays = seen.sighting().strays();
        return plan instanceof Rest rest && strays.isPresent()
                ? noting(rest, strays.get() + ", and is billed until it is terminated")
                : plan;
    }

    private static Plan forInstance(Snapshot seen, Instant now) {
        Sighting sighting = seen.sighting();
        LaunchRecord launch = seen.launch();
        if (launch.failure() != null) {
            return failed(sighting, launch.failure());
        }
        String instance = "instance " + seen.binding().id();
        if (seen.machine().getSpec().providerID() == null) {
            return new Step.Save(launch);
        }
        if (sighting.lookup() instanceof Lookup.Gone gone) {
            return fail(sighting, "InstanceGone", instance + " " + gone.why());
        }
        Optional<Step> loss = InterruptionPlanner.loss(seen.machine(), sighting);
        if (loss.isPresent()) {
            return loss.get();
        }
        if (sighting.isInPieces()) {
            return fail(sighting, "InstanceGone", "only parts of " + instance + " are left");
        }
        Optional<Instance> halted =
                sighting.lookup().present().filter(found -> !found.state().isAlive() && !found.isIncomplete());
        String because =
                halted.map(Instance::stateReason).map(reason -> ": " + reason).orElse("");
        if (halted.isPresent() && halted.get().state().isEnding()) {
            return fail(sighting, "InstanceGone", instance + " was terminated" + because);
        }
        String reboot = Names.annotation(seen.machine(), Names.REBOOT);
        if (reboot != null
                && !reboot.equals(Names.annotation(seen.machine(), Names.REBOOTED))
                && sighting.lookup().present().isPresent()) {
            return new Step.Reboot(launch, seen.binding().id(), reboot);
        }
        if (!sighting.impostors().isEmpty() && seen.machine().getSpec().isWorker()) {
            return Rest.stalled(
                    MachinePhase.UNHEALTHY,
                    "DuplicateProviderID",
                    "Node " + String.join(" and ", sighting.impostors()) + " also claims " + instance
                            + "; delete the Node that is not " + seen.binding().nodeName());
        }
        Plan plan = forRole(seen, now);
        if (plan instanceof Rest && halted.isPresent()) {
            return Rest.stalled(
                    MachinePhase.UNHEALTHY,
                    "InstanceStopped",
                    instance + " is stopped" + because + "; start it, or delete this Machine");
        }
        return plan instanceof Rest rest ? retag(seen, rest, now) : plan;
    }

    private static Plan forRole(Snapshot seen, Instant now) {
        if (seen.sighting().isCutOff(seen.machine())) {
            return leftAlone(seen);
        }
        if (missedItsCluster(seen, now)) {
            return new Step.RenewTokens(seen.launch());
        }
        if (seen.handoff() != null) {
            return HandoffPlanner.next(seen, seen.handoff(), now);
        }
        Node node = seen.sighting().node();
        if (!seen.machine().getSpec().isWorker()) {
            return ownerJudges(seen, node, now);
        }
        return node == null ? withoutNode(seen, now) : withNode(seen, node, now);
    }

    private static Rest leftAlone(Snapshot seen) {
        MachinePhase before = seen.machine().getStatus().phase();
        boolean judged = before == MachinePhase.READY || before == MachinePhase.UNHEALTHY;
        return new Rest(
                judged ? requireNonNull(before) : MachinePhase.BOOTING,
                seen.sighting().reach().verdict(),
                Rest.SETTLED);
    }

    /** Whether a worker that has yet to join gets its time afresh, which its tokens must then last for. */
    private static boolean missedItsCluster(Snapshot seen, Instant now) {
        Instant connectedAt = seen.sighting().reach().since();
        Instant launchedAt = seen.binding().launchedAt();
        return seen.machine().getSpec().isWorker()
                && connectedAt.isAfter(launchedAt.plusSeconds(1))
                && connectedAt.isAfter(seen.tokensRenewedAt())
                && now.isBefore(launchedAt.plus(LONGEST_JOIN))
                && seen.launch().request() != null
                && seen.sighting().tokenMayLive()
                && seen.sighting().node() == null
                && seen.machine().getStatus().nodeRef() == null;
    }

    /** A control plane's Node is dressed like any other, but only after what its owner may be waiting for: Ready, or a stop. */
    private static Plan ownerJudges(Snapshot seen, @Nullable Node node, Instant now) {
        Rest standing = ownersWord(seen);
        if (node == null || Names.isSet(seen.machine(), Names.STOP)) {
            return standing;
        }
        if (seen.machine().getStatus().phase() != standing.phase()) {
            return new Rest(standing.phase(), standing.verdict(), Rest.SOON);
        }
        return withNode(seen, node, now) instanceof Step step ? step : standing;
    }

    private static Rest ownersWord(Snapshot seen) {
        Machine machine = seen.machine();
        String instance = "instance " + seen.binding().id();
        if (machine.getSpec().roleOrDefault() != MachineSpec.Role.CONTROL_PLANE) {
            return new Rest(
                    MachinePhase.READY, Verdict.ready("InstanceRunning", instance + " is running"), Rest.SETTLED);
        }
        String server = "the API server on " + instance;
        return ApiServerMark.serves(machine)
                ? new Rest(MachinePhase.READY, Verdict.ready("Serving", server + " serves"), Rest.SETTLED)
                : Rest.waiting(
                        ApiServerMark.of(machine).isPresent() ? MachinePhase.UNHEALTHY : MachinePhase.BOOTING,
                        Machine.NOT_SERVING,
                        "waiting for " + server + " to be ready and behind the endpoint; Cluster "
                                + machine.getSpec().clusterName() + " says more",
                        Rest.SETTLED);
    }

    private static Plan withoutNode(Snapshot seen, Instant now) {
        String nodeName = seen.binding().nodeName();
        if (seen.machine().getStatus().nodeRef() != null) {
            return Rest.stalled(
                    MachinePhase.UNHEALTHY,
                    "NodeMissing",
                    "Node " + nodeName + " was deleted; restart its kubelet, or delete this Machine");
        }
        Optional<Ruling> ruling = Admission.onClientRequests(seen.requests(), nodeName, seen.nameIsTaken());
        Duration allowed = seen.machine().getSpec().joinWithin();
        Instant launchedAt = seen.binding().launchedAt();
        boolean mayStillJoin = now.isBefore(Collections.max(
                                List.of(launchedAt, seen.sighting().reach().since()))
                        .plus(allowed))
                && now.isBefore(launchedAt.plus(LONGEST_JOIN));
        if (ruling.isPresent() && ruling.get().outcome() != Ruling.Outcome.HOLD && mayStillJoin) {
            return new Step.Rule(ruling.get());
        }
        String awaited = ruling.map(held -> "waiting because " + held.explain())
                .orElse(
                        seen.requests().stream().anyMatch(Admission::isApproved)
                                ? "waiting for Node " + nodeName + " to register with provider ID "
                                        + seen.binding().providerId()
                                : "waiting for the kubelet on instance "
                                        + seen.binding().id() + " to ask for its certificate");
        Instant deadline = joinDeadline(seen);
        if (!now.isBefore(deadline) && isRestored(seen)) {
            return Rest.stalled(
                    MachinePhase.UNHEALTHY,
                    "NodeMissing",
                    "this Machine is newer than its instance, and there is no Node " + nodeName
                            + "; restore it, restart its kubelet, or delete this Machine");
        }
        if (!now.isBefore(deadline)) {
            return fail(
                    seen.sighting(),
                    "JoinTimeout",
                    "no Node joined within spec.joinTimeout (" + Formats.describe(allowed) + "), "
                            + DiagnosisPlanner.causeOr(seen.machine(), awaited));
        }
        Duration recheck = Rest.until(deadline, now);
        return ruling.isPresent() && ruling.get().outcome() == Ruling.Outcome.HOLD
                ? new Rest(
                        MachinePhase.BOOTING,
                        Verdict.stalled("NodeNameTaken", awaited),
                        Collections.min(List.of(recheck, Rest.NOW_AND_THEN)))
                : Rest.waiting(MachinePhase.BOOTING, "WaitingForNode", awaited, recheck);
    }

    /** Its status, which would tell whether it ever joined, may be lost. Failing it would have a pool terminate it unchecked. */
    private static boolean isRestored(Snapshot seen) {
        return Instant.parse(seen.machine().getMetadata().getCreationTimestamp())
                .isAfter(seen.binding().launchedAt().plusSeconds(30));
    }

    private static Plan withNode(Snapshot seen, Node node, Instant now) {
        Machine machine = seen.machine();
        String name = node.getMetadata().getName();
        if (seen.sighting().tokenMayLive()) {
            return new Step.RevokeToken(seen.launch());
        }
        List<Problem> problems = NodeRules.check(machine.getSpec(), "spec");
        String account = machine.getSpec().clusterName() == null
                ? null
                : StaleNodes.accountOf(seen.launch().connection(), seen.launch().account());
        Optional<JsonPatch> patch = DrainPlanner.undo(node)
                .or(() -> problems.isEmpty() ? NodeLink.patch(node, machine, account) : Optional.empty());
        if (patch.isPresent()) {
            return new Step.PatchNode(node, patch.get());
        }
        List<Ruling> rulings = seen.sighting()
                .lookup()
                .present()
                .map(instance -> Admission.onServingRequests(seen.requests(), name, instance.addresses()))
                .orElse(List.of());
        Optional<Ruling> decided = rulings.stream()
                .filter(ruling -> ruling.outcome() != Ruling.Outcome.HOLD)
                .findFirst();
        if (decided.isPresent()) {
            return new Step.Rule(decided.get());
        }
        Rest health = health(seen, node, now);
        if (!problems.isEmpty()) {
            return Rest.stalled(
                    NodeLink.isLinked(node) ? health.phase() : MachinePhase.BOOTING,
                    "InvalidSpec",
                    Problem.describe(problems));
        }
        return rulings.isEmpty()
                ? health
                : noting(health, rulings.get(rulings.size() - 1).explain());
    }

    private static Rest health(Snapshot seen, Node node, Instant now) {
        String name = "Node " + node.getMetadata().getName();
        MachinePhase before = seen.machine().getStatus().phase();
        Optional<String> complaint = NodeHealth.complaint(node);
        // Agents put their startup taints back while they restart; that does not make a working node a new one.
        List<String> taints = before == MachinePhase.READY
                ? List.of()
                : NodeHealth.startupTaints(node, seen.machine().getSpec().startupTaints());
        Optional<Verdict> afterJoin = NodeHealth.afterJoin(node);
        if (afterJoin.isPresent()) {
            return now.isBefore(joinDeadline(seen))
                    ? new Rest(MachinePhase.BOOTING, afterJoin.get(), Rest.until(joinDeadline(seen), now))
                    : new Rest(MachinePhase.UNHEALTHY, afterJoin.get(), Rest.SETTLED);
        }
        if (complaint.isEmpty() && taints.isEmpty()) {
            return new Rest(MachinePhase.READY, Verdict.ready("NodeReady", name + " is Ready"), Rest.SETTLED);
        }
        String reason = complaint.isPresent() ? "NodeNotReady" : "StartupTaints";
        String message = complaint
                .map(words -> "waiting for " + name + " to be Ready: " + words)
                .orElse("waiting for the taint " + String.join(" and ", taints) + " to be removed from " + name);
        Instant deadline = joinDeadline(seen);
        return before == MachinePhase.READY || before == MachinePhase.UNHEALTHY || !now.isBefore(deadline)
                ? Rest.waiting(MachinePhase.UNHEALTHY, reason, message, Rest.SETTLED)
                : Rest.waiting(MachinePhase.BOOTING, reason, message, Rest.until(deadline, now));
    }

    private static Plan retag(Snapshot seen, Rest rest, Instant now) {
        Map<String, String> wanted = seen.tags();
        BackgroundCall.State<Map<String, String>> call = seen.retag();
        if (call.result() != null) {
            return new Step.Save(seen.launch().retagged(call.result()));
        }
        if (wanted == null || wanted.equals(seen.launch().tags())) {
            return rest;
        }
        if (call.isDue(now, Duration.ZERO) && seen.sighting().lookup() instanceof Lookup.Present) {
            return new Step.Retag(seen.launch(), seen.binding().id(), wanted);
        }
        return call.error() == null
                ? rest
                : noting(rest, "its tags could not be changed: " + Failures.describe(call.error()));
    }

    private static Rest noting(Rest rest, String note) {
        Verdict verdict = rest.verdict();
        return new Rest(
                rest.phase(),
                new Verdict(verdict.state(), verdict.reason(), verdict.message() + "; " + note),
                Collections.min(List.of(rest.recheck(), Rest.NOW_AND_THEN)));
    }

    /**
     * A restored Machine is newer than its instance, and its Node may not have been restored yet. Nor can a worker join while its
     * cluster is unreachable.
     */
    static Instant joinDeadline(Snapshot seen) {
        Instant created = Instant.parse(seen.machine().getMetadata().getCreationTimestamp());
        Instant connected =
                seen.machine().getSpec().isWorker() ? seen.sighting().reach().since() : Instant.EPOCH;
        return Collections.max(List.of(created, connected, seen.binding().launchedAt()))
                .plus(seen.machine().getSpec().joinWithin());
    }

    static Step fail(Sighting sighting, String reason, String message) {
        return sighting.afterRevoking(new Step.Save(sighting.launch().failed(new LaunchRecord.Cause(reason, message))));
    }

    /** The Node of a vanished instance goes at once, so that its pods can start elsewhere. */
    private static Plan failed(Sighting sighting, LaunchRecord.Cause failure) {
        boolean reclaimed = failure.reason().equals(InterruptionPlanner.INTERRUPTED)
                && sighting.lookup()
                        .present()
                        .filter(found -> found.state() == Instance.State.STOPPED)
                        .isPresent();
        if (sighting.node() != null && (reclaimed || sighting.lookup() instanceof Lookup.Gone)) {
            return new Step.DeleteNode(sighting.node());
        }
        String cure = failure.reason().equals("InstanceGone")
                ? "; delete this Machine"
                : "; the instance is kept, and billed, until this Machine is deleted";
        return new Rest(MachinePhase.FAILED, Verdict.stalled(failure.reason(), failure.message() + cure), Rest.SETTLED);
    }
}
