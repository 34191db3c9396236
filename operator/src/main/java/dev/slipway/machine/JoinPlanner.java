package dev.slipway.machine;

import static java.util.Objects.requireNonNull;

import dev.slipway.api.Formats;
import dev.slipway.api.Machine;
import dev.slipway.api.MachinePhase;
import dev.slipway.api.Verdict;
import dev.slipway.node.Admission;
import dev.slipway.node.Ruling;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** Plans for a worker that has no Node: lets its kubelet in, and fails it when its time is up. */
final class JoinPlanner {
    /** Kubernetes keeps an approved request, which shows what key a token was used for, no longer. */
    static final Duration LONGEST_JOIN = Duration.ofHours(1);

    private JoinPlanner() {}

    static Plan next(LifePlanner.Snapshot seen, Instant now) {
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
                                List.of(launchedAt, seen.sighting().reach().since(), attendedSince(seen)))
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
        Instant deadline = failsAt(seen);
        if (!now.isBefore(deadline) && isRestored(seen.machine(), seen.launch())) {
            return Rest.stalled(
                    MachinePhase.UNHEALTHY,
                    "NodeMissing",
                    "this Machine is newer than its instance, and there is no Node " + nodeName
                            + "; restore it, restart its kubelet, or delete this Machine");
        }
        if (!now.isBefore(deadline)) {
            return seen.sighting()
                    .fail(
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

    /**
     * A restored Machine is newer than its instance, and its Node may not have been restored yet. Nor can a worker join while its
     * cluster is unreachable.
     */
    static Instant deadline(LifePlanner.Snapshot seen) {
        Instant created = Instant.parse(seen.machine().getMetadata().getCreationTimestamp());
        Instant connected =
                seen.machine().getSpec().isWorker() ? seen.sighting().reach().since() : Instant.EPOCH;
        return Collections.max(List.of(created, connected, seen.binding().launchedAt()))
                .plus(seen.machine().getSpec().joinWithin());
    }

    /** Nobody lets a machine in while it is paused or no operator runs, so its time starts again afterwards. */
    static Instant failsAt(LifePlanner.Snapshot seen) {
        return Collections.max(List.of(
                deadline(seen),
                attendedSince(seen).plus(seen.machine().getSpec().joinWithin())));
    }

    /** Restarts count only while a join is still possible, or they could put the failure off for ever. */
    private static Instant attendedSince(LifePlanner.Snapshot seen) {
        return seen.attendedSince().isBefore(seen.binding().launchedAt().plus(LONGEST_JOIN))
                ? seen.attendedSince()
                : Instant.EPOCH;
    }

    /** Its status, which would tell whether it ever joined, may be lost. Failing it would have a pool terminate it unchecked. */
    static boolean isRestored(Machine machine, LaunchRecord launch) {
        return Instant.parse(machine.getMetadata().getCreationTimestamp())
                .isAfter(requireNonNull(launch.instance()).launchedAt().plusSeconds(30));
    }
}
