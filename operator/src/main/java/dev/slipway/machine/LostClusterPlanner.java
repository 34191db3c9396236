package dev.slipway.machine;

import dev.slipway.api.DeletionSpec;
import dev.slipway.api.Machine;
import dev.slipway.api.MachinePhase;
import dev.slipway.api.Names;
import dev.slipway.node.DrainPlanner;
import dev.slipway.target.Reach;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Decides whether a deleted Machine may go undrained while its cluster cannot be reached. The operator may be the only
 * one that has lost the cluster, so by default a Machine that may run pods waits for as long as it takes.
 */
final class LostClusterPlanner {
    static final String AWAITING_CLUSTER = "WaitingForCluster";

    private static final Duration STALLED_AFTER = Duration.ofMinutes(5);

    private LostClusterPlanner() {}

    /**
     * @param anotherServes whether another control-plane Machine of the cluster serves. If none does, this one may be
     *     the very reason that the cluster is unreachable, so it waits only for the first answer
     * @return empty when the drain is to be skipped
     */
    static Optional<Rest> awaitCluster(Machine machine, Sighting sighting, boolean anotherServes, Instant now) {
        Reach reach = sighting.reach();
        Instant lost = Collections.max(List.of(DeletionPlanner.deletedAt(machine), reach.since()));
        Optional<Instant> deadline = deadline(machine, sighting, lost);
        if (!(machine.getSpec().isWorker() || anotherServes || reach.isConnecting())
                || deadline.filter(end -> !now.isBefore(end)).isPresent()) {
            return Optional.empty();
        }
        String message = "it cannot be drained: " + reach.message();
        if (deadline.isPresent()) {
            return Optional.of(Rest.waiting(
                            MachinePhase.DRAINING,
                            AWAITING_CLUSTER,
                            message + "; it is terminated undrained once its deadline in spec.deletion has passed",
                            Rest.until(deadline.get(), now))
                    .within(Rest.NOW_AND_THEN));
        }
        message +=
                ". To terminate it undrained, set spec.deletion.drainTimeout; to leave it running, set the annotation "
                        + Names.ORPHAN;
        return Optional.of(
                isSilent(reach) && now.isBefore(lost.plus(STALLED_AFTER))
                        ? Rest.waiting(MachinePhase.DRAINING, AWAITING_CLUSTER, message, Rest.NOW_AND_THEN)
                        : Rest.stalled(MachinePhase.DRAINING, AWAITING_CLUSTER, message));
    }

    private static Optional<Instant> deadline(Machine machine, Sighting sighting, Instant lost) {
        DeletionSpec limits = machine.getSpec().deadlines();
        // A Node gets no pods until Slipway has seen it and lifted its first taint. A restored status proves nothing.
        boolean neverJoined =
                machine.getStatus().nodeRef() == null && !JoinPlanner.isRestored(machine, sighting.launch());
        boolean timesOut = neverJoined || (limits.unreachableTimeout() != null && isSilent(sighting.reach()));
        return Stream.of(
                        limits.drainLimit()
                                .map(limit -> DrainPlanner.deadlineDuringFault(
                                        DeletionPlanner.deletedAt(machine),
                                        sighting.reach().since(),
                                        limit)),
                        Optional.of(lost.plus(limits.unreachableLimit())).filter(end -> timesOut))
                .flatMap(Optional::stream)
                .min(Comparator.naturalOrder());
    }

    /** As opposed to a kubeconfig or a Cluster that is missing or refused, which only a person can mend. */
    private static boolean isSilent(Reach reach) {
        return reach.state() == Reach.State.UNREACHABLE || reach.isConnecting();
    }
}
