package dev.slipway.machine.register;

import static com.google.common.collect.Comparators.max;
import static com.google.common.collect.Comparators.min;
import static java.util.Objects.requireNonNull;

import dev.slipway.api.Formats;
import dev.slipway.api.Machine;
import dev.slipway.api.MachinePhase;
import dev.slipway.machine.plan.Plan;
import dev.slipway.machine.plan.Step;
import dev.slipway.machine.plan.Wait;
import dev.slipway.machine.record.LaunchRecord;
import dev.slipway.machine.run.RunningPlanner;
import dev.slipway.node.join.CsrDecision;
import dev.slipway.node.join.CsrPolicy;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** Plans for a worker that has no Node yet: it decides on the kubelet's CSR, and fails the Machine at its join timeout. */
public final class JoinPlanner {
    /** Kubernetes deletes an approved CSR after an hour, and only that CSR shows which key a token was used for. */
    static final Duration LONGEST_JOIN = Duration.ofHours(1);

    private JoinPlanner() {}

    public static Plan next(RunningPlanner.Input input, Instant now) {
        String nodeName = input.binding().nodeName();
        if (input.machine().getStatus().nodeRef() != null) {
            return Wait.stalled(
                    MachinePhase.UNHEALTHY,
                    "NodeMissing",
                    "Node " + nodeName + " was deleted; restart its kubelet, or delete this Machine");
        }
        Optional<CsrDecision> decision =
                input.observed().join().admitClient(input.requests(), nodeName, input.nameIsTaken());

        Instant launchedAt = input.binding().launchedAt();
        Instant from = max(launchedAt, max(connectedSince(input), attendedSince(input)));
        boolean mayStillJoin = now.isBefore(min(from.plus(timeout(input)), launchedAt.plus(LONGEST_JOIN)));
        if (decision.isPresent() && decision.get().outcome() != CsrDecision.Outcome.HOLD && mayStillJoin) {
            return new Step(Step.Kind.NODE_UPDATE, act -> act.node().decideCsr(decision.get()));
        }
        String awaited = decision.map(held -> "waiting because " + held.explain())
                .orElse(
                        input.requests().stream().anyMatch(CsrPolicy::isApproved)
                                ? "waiting for Node " + nodeName + " to register with provider ID "
                                        + input.binding().providerId()
                                : "waiting for the kubelet on instance "
                                        + input.binding().id() + " to ask for its certificate");
        Instant deadline = failsAt(input);
        if (!now.isBefore(deadline) && isRestored(input.machine(), input.launch())) {
            return Wait.stalled(
                    MachinePhase.UNHEALTHY,
                    "NodeMissing",
                    "this Machine is newer than its instance, and there is no Node " + nodeName
                            + "; restore it, restart its kubelet, or delete this Machine");
        }
        if (!now.isBefore(deadline)) {
            return timeOut(input, "JoinTimeout", "no Node joined", awaited);
        }
        Duration recheck = Wait.until(deadline, now);
        return decision.isPresent() && decision.get().outcome() == CsrDecision.Outcome.HOLD
                ? Wait.stalled(MachinePhase.BOOTING, "NodeNameTaken", awaited).within(recheck)
                : Wait.waiting(MachinePhase.BOOTING, "WaitingForNode", awaited, recheck);
    }

    static Step timeOut(RunningPlanner.Input input, String reason, String what, String awaited) {
        String late = what + " within spec.joinTimeout (" + Formats.describe(timeout(input)) + "), ";
        return input.observed().fail(reason, late + BootDiagnosis.causeOr(input.machine(), awaited));
    }

    /** The timeout also counts from the Machine's creation, because a restored Machine's Node may be restored later. */
    public static Instant deadline(RunningPlanner.Input input) {
        Instant created = Instant.parse(input.machine().getMetadata().getCreationTimestamp());
        return max(created, max(connectedSince(input), input.binding().launchedAt()))
                .plus(timeout(input));
    }

    /** Nobody approves a CSR while the Machine is paused or the operator is down, so the timeout restarts afterwards. */
    static Instant failsAt(RunningPlanner.Input input) {
        return max(deadline(input), attendedSince(input).plus(timeout(input)));
    }

    /** A worker cannot join while its cluster is unreachable, so its timeout restarts with each new connection. */
    static Instant connectedSince(RunningPlanner.Input input) {
        return input.machine().getSpec().isWorker() ? input.observed().cluster().since() : Instant.EPOCH;
    }

    public static Duration timeout(RunningPlanner.Input input) {
        return input.machine().getSpec().joinTimeoutOrDefault();
    }

    /** Restarts count only while a join is still possible, or they could postpone the failure for ever. */
    private static Instant attendedSince(RunningPlanner.Input input) {
        return input.attendedSince().isBefore(input.binding().launchedAt().plus(LONGEST_JOIN))
                ? input.attendedSince()
                : Instant.EPOCH;
    }

    /** A restored Machine may have lost the nodeRef that shows it joined. If it failed, its pool would terminate it. */
    public static boolean isRestored(Machine machine, LaunchRecord launch) {
        return Instant.parse(machine.getMetadata().getCreationTimestamp())
                .isAfter(requireNonNull(launch.instance()).launchedAt().plusSeconds(30));
    }
}
