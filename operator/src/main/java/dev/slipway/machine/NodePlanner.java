package dev.slipway.machine;

import dev.slipway.api.Machine;
import dev.slipway.api.MachinePhase;
import dev.slipway.api.Problem;
import dev.slipway.api.Verdict;
import dev.slipway.kube.JsonPatch;
import dev.slipway.node.Admission;
import dev.slipway.node.Cordon;
import dev.slipway.node.NodeHealth;
import dev.slipway.node.NodeLink;
import dev.slipway.node.NodeRules;
import dev.slipway.node.Ruling;
import io.fabric8.kubernetes.api.model.Node;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Plans for a Machine that has its Node: revokes the token, dresses the Node, rules on its serving certificates, and says how it is. */
final class NodePlanner {
    private NodePlanner() {}

    static Plan next(LifePlanner.Snapshot seen, Node node, Instant now) {
        Machine machine = seen.machine();
        String name = node.getMetadata().getName();
        if (seen.sighting().tokenMayLive()) {
            return new Step.RevokeToken(seen.launch());
        }
        Optional<Rest> rebooting = RebootPlanner.awaitBoot(machine, node, now);
        if (rebooting.isPresent()) {
            return rebooting.get();
        }
        List<Problem> problems = NodeRules.check(machine.getSpec(), "spec");
        String account = machine.getSpec().clusterName() == null
                ? null
                : StaleNodes.accountOf(seen.launch().connection(), seen.launch().account());
        Optional<JsonPatch> patch = Cordon.undo(node)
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
                : health.noting(rulings.get(rulings.size() - 1).explain());
    }

    /** A Machine is Draining before a reboot too. */
    static boolean hasBooted(@Nullable MachinePhase phase) {
        return phase == MachinePhase.READY || phase == MachinePhase.UNHEALTHY || phase == MachinePhase.DRAINING;
    }

    private static Rest health(LifePlanner.Snapshot seen, Node node, Instant now) {
        String name = "Node " + node.getMetadata().getName();
        MachinePhase before = seen.machine().getStatus().phase();
        Optional<String> complaint = NodeHealth.complaint(node);
        // Agents put their startup taints back while they restart; that does not make a working node a new one.
        List<String> taints = before == MachinePhase.READY
                ? List.of()
                : NodeHealth.startupTaints(node, seen.machine().getSpec().startupTaints());
        Optional<Verdict> afterJoin = NodeHealth.afterJoin(node);
        if (afterJoin.isPresent()) {
            return now.isBefore(JoinPlanner.deadline(seen))
                    ? new Rest(MachinePhase.BOOTING, afterJoin.get(), Rest.until(JoinPlanner.deadline(seen), now))
                    : new Rest(MachinePhase.UNHEALTHY, afterJoin.get(), Rest.SETTLED);
        }
        if (complaint.isEmpty() && taints.isEmpty()) {
            return new Rest(MachinePhase.READY, Verdict.ready("NodeReady", name + " is Ready"), Rest.SETTLED);
        }
        String reason = complaint.isPresent() ? "NodeNotReady" : "StartupTaints";
        String message = complaint
                .map(words -> "waiting for " + name + " to be Ready: " + words)
                .orElse("waiting for the taint " + String.join(" and ", taints) + " to be removed from " + name);
        Instant deadline = JoinPlanner.deadline(seen);
        return hasBooted(before) || !now.isBefore(deadline)
                ? Rest.waiting(MachinePhase.UNHEALTHY, reason, message, Rest.SETTLED)
                : Rest.waiting(MachinePhase.BOOTING, reason, message, Rest.until(deadline, now));
    }
}
