package dev.slipway.machine.run;

import static com.google.common.collect.Comparators.max;

import dev.slipway.api.Condition;
import dev.slipway.api.Formats;
import dev.slipway.api.Machine;
import dev.slipway.api.MachinePhase;
import dev.slipway.api.Names;
import dev.slipway.api.Problem;
import dev.slipway.api.ReadyState;
import dev.slipway.kube.JsonPatch;
import dev.slipway.machine.plan.LaunchObservation;
import dev.slipway.machine.plan.Plan;
import dev.slipway.machine.plan.Step;
import dev.slipway.machine.plan.Wait;
import dev.slipway.machine.record.InstanceRef;
import dev.slipway.machine.record.LaunchRecord;
import dev.slipway.machine.register.JoinPlanner;
import dev.slipway.node.NodeHealth;
import dev.slipway.node.NodeLink;
import dev.slipway.node.NodeValidation;
import dev.slipway.node.drain.Cordon;
import dev.slipway.node.join.CsrDecision;
import io.fabric8.kubernetes.api.model.Node;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Plans for a Machine that has its Node: it revokes the tokens, applies labels and taints, decides on serving CSRs, and
 * reports the Node's health.
 */
final class NodePlanner {
    private NodePlanner() {}

    static Plan next(RunningPlanner.Input input, Node node, Instant now) {
        Machine machine = input.machine();
        LaunchObservation observed = input.observed();
        LaunchRecord launch = input.launch();
        if (observed.tokenMayLive()) {
            return observed.revokeTokens();
        }
        Optional<Wait> rebooting = RebootPlanner.awaitBoot(machine, node, now);
        if (rebooting.isPresent()) {
            return rebooting.get();
        }
        List<Problem> problems = NodeValidation.check(machine.getSpec(), "spec");
        String account = input.joinsACluster() ? InstanceRef.accountOf(launch.connection(), launch.account()) : null;
        Optional<JsonPatch> patch = Cordon.undo(node)
                .or(() -> problems.isEmpty() ? NodeLink.patch(node, machine, account) : Optional.empty());
        if (patch.isPresent()) {
            return new Step(Step.Kind.NODE_UPDATE, act -> act.node().patch(node, patch.get()));
        }
        List<CsrDecision> decisions = observed.lookup()
                .present()
                .map(instance -> observed.join().admitServing(input.requests(), Names.of(node), instance.addresses()))
                .orElse(List.of());
        Optional<CsrDecision> decided = decisions.stream()
                .filter(decision -> decision.outcome() != CsrDecision.Outcome.HOLD)
                .findFirst();
        if (decided.isPresent()) {
            return new Step(Step.Kind.NODE_UPDATE, act -> act.node().decideCsr(decided.get()));
        }
        Wait health = health(input, node, now);
        if (!problems.isEmpty()) {
            return Wait.stalled(
                    NodeLink.isLinked(node) ? health.phase() : MachinePhase.BOOTING,
                    "InvalidSpec",
                    Problem.describe(problems));
        }
        return decisions.isEmpty()
                ? health
                : health.withNote(decisions.get(decisions.size() - 1).explain());
    }

    /** Draining counts too, because a Machine is drained before a reboot. */
    static boolean hasBooted(@Nullable MachinePhase phase) {
        return phase == MachinePhase.READY || phase == MachinePhase.UNHEALTHY || phase == MachinePhase.DRAINING;
    }

    private static Wait health(RunningPlanner.Input input, Node node, Instant now) {
        String name = "Node " + Names.of(node);
        MachinePhase before = input.machine().getStatus().phase();
        Optional<String> notReady = NodeHealth.whyNotReady(node);
        // Agents put their startup taints back while they restart, which does not make a Ready Machine a booting one.
        List<String> taints = before == MachinePhase.READY
                ? List.of()
                : NodeHealth.startupTaints(node, input.machine().getSpec().startupTaints());
        Instant deadline = JoinPlanner.deadline(input);
        Optional<ReadyState> afterJoin = NodeHealth.afterJoin(node);
        if (afterJoin.isPresent()) {
            return now.isBefore(deadline)
                    ? new Wait(MachinePhase.BOOTING, afterJoin.get(), Wait.until(deadline, now))
                    : new Wait(MachinePhase.UNHEALTHY, afterJoin.get(), Wait.SETTLED);
        }
        if (notReady.isEmpty() && taints.isEmpty()) {
            return new Wait(MachinePhase.READY, ReadyState.ready("NodeReady", name + " is Ready"), Wait.SETTLED);
        }
        String reason = notReady.isPresent() ? "NodeNotReady" : "StartupTaints";
        String message = notReady.map(why -> "waiting for " + name + " to be Ready: " + why)
                .orElse("waiting for the taint " + String.join(" and ", taints) + " to be removed from " + name);

        if (hasBooted(before)) {
            return Wait.waiting(MachinePhase.UNHEALTHY, reason, message, Wait.SETTLED);
        }
        ReadyState missing = input.missingAddOn();
        if (missing != null && !now.isBefore(deadline)) {
            return new Wait(MachinePhase.BOOTING, missing, Wait.RECHECK_SLOW);
        }
        Instant late = max(deadline, lastStalled(input.machine(), now).plus(JoinPlanner.timeout(input)));
        return now.isBefore(late)
                ? Wait.waiting(
                        MachinePhase.BOOTING,
                        reason,
                        message,
                        Wait.until(now.isBefore(deadline) ? deadline : late, now))
                : Wait.waiting(MachinePhase.UNHEALTHY, reason, message, Wait.SETTLED);
    }

    /** The timeout starts again when a stall ends, so that an add-on which came late has time to reach every Node. */
    private static Instant lastStalled(Machine machine, Instant now) {
        return Condition.find(machine.getStatus().conditions(), Condition.STALLED)
                .flatMap(stalled ->
                        stalled.statusIsTrue() ? Optional.of(now) : Formats.time(stalled.lastTransitionTime()))
                .orElse(Instant.EPOCH);
    }
}
