package dev.slipway.machine;

import dev.slipway.api.Machine;
import dev.slipway.api.MachinePhase;
import dev.slipway.api.Verdict;
import dev.slipway.cloud.BackgroundCall;
import dev.slipway.cloud.CloudException;
import dev.slipway.cloud.Instance;
import dev.slipway.cloud.Placement;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Settles a recorded launch: it ends bound to an instance, or known to have made none.
 *
 * <p>The same request is sent until the cloud answers. Once a send's outcome is in doubt, most refusals prove nothing:
 * a permission that was withdrawn since says nothing of the first send. Only a lack of capacity or quota does, because a
 * cloud looks for the launch ID before it looks for room. Otherwise the attempt ends only when a listing that could no
 * longer be lagging shows no instance.
 */
final class SendPlanner {
    static final String NO_CAPACITY = "NoCapacity";
    private static final String QUOTA = "QuotaExceeded";
    private static final String REFUSED = "LaunchRefused";
    /** Each send that goes unanswered restarts the wait for a conclusive listing, so a deletion makes only a few. */
    private static final int SENDS_WHILE_DELETING = 3;

    private SendPlanner() {}

    record Snapshot(
            Machine machine,
            Sighting sighting,
            BackgroundCall.State<Instance> call,
            @Nullable Instant inDoubtAt,
            int sendsWhileDeleting) {
        boolean deleting() {
            return machine.isMarkedForDeletion();
        }

        boolean wasStalled() {
            return Verdict.of(machine.getStatus().conditions())
                    .filter(verdict -> verdict.state() == Verdict.State.STALLED)
                    .isPresent();
        }
    }

    static boolean mayDependOnPlacement(LaunchRecord.Cause cause) {
        return Set.of(NO_CAPACITY, QUOTA, REFUSED).contains(cause.reason());
    }

    static Plan next(Snapshot seen, Instant now) {
        Sighting sighting = seen.sighting();
        LaunchRecord launch = sighting.launch();
        BackgroundCall.State<Instance> call = seen.call();
        if (call.result() != null) {
            return new Step.Bind(launch, call.result(), now, false);
        }
        Optional<Instance> found =
                sighting.tagged().stream().filter(launch.launchId()::leadsTo).reduce((older, newer) -> newer);
        if (found.isPresent()) {
            return new Step.Bind(launch, found.get(), found.get().launchedAt(), false);
        }
        if (call.running()) {
            return rest(seen, Rest.NOW_AND_THEN);
        }
        boolean nothingLaunched =
                seen.inDoubtAt() == null || sighting.coverage().wouldShowLaunchAt(launch.account(), seen.inDoubtAt());
        if (nothingLaunched && isUsedUp(call.error())) {
            return sighting.afterRevoking(new Step.Save(launch.failed(new LaunchRecord.Cause(
                    "InstanceGone", "launch " + launch.launchId() + " made an instance that no longer exists"))));
        }
        Optional<LaunchRecord.Cause> refusal = refusal(call.error(), launch.placement());
        if (refusal.isPresent()
                && (nothingLaunched
                        || Set.of(NO_CAPACITY, QUOTA).contains(refusal.get().reason()))) {
            return sighting.afterRevoking(new Step.Save(launch.refused(refusal.get(), now)));
        }
        if (seen.deleting() && nothingLaunched) {
            return sighting.afterRevoking(new Step.Save(
                    launch.refused(new LaunchRecord.Cause("Deleted", "deleted before it was launched"), now)));
        }
        if (seen.deleting() && seen.sendsWhileDeleting() >= SENDS_WHILE_DELETING) {
            return rest(seen, Rest.NOW_AND_THEN);
        }
        return call.isDue(now, Duration.ZERO)
                ? new Step.Send(launch, !seen.deleting())
                : rest(seen, Rest.until(call.dueAt(Duration.ZERO), now));
    }

    private static boolean isUsedUp(@Nullable RuntimeException error) {
        return error instanceof CloudException failure && failure.kind() == CloudException.Kind.LAUNCH_ID_USED;
    }

    private static Optional<LaunchRecord.Cause> refusal(@Nullable RuntimeException error, Placement placement) {
        if (error instanceof Launcher.OutdatedException outdated) {
            return Optional.of(new LaunchRecord.Cause("RequestOutdated", outdated.getMessage()));
        }
        if (!(error instanceof CloudException failure)) {
            return Optional.empty();
        }
        String said = "the cloud refused " + placement + ": " + failure.getMessage();
        return Optional.ofNullable(
                switch (failure.kind()) {
                    case CAPACITY ->
                        new LaunchRecord.Cause(NO_CAPACITY, said + "; allow more instance types or zones, or wait");
                    case QUOTA -> new LaunchRecord.Cause(QUOTA, said + "; raise the account's quota");
                    case CONFIGURATION ->
                        new LaunchRecord.Cause(
                                REFUSED, said + "; correct the NodeClass, or this Machine's spec.instanceTypes");
                    case CREDENTIALS ->
                        new LaunchRecord.Cause(
                                "CloudAccessDenied", said + "; check the operator's credentials and permissions");
                    case THROTTLED, NOT_FOUND, LAUNCH_ID_USED, UNKNOWN_OUTCOME -> null;
                });
    }

    private static Rest rest(Snapshot seen, Duration recheck) {
        LaunchRecord launch = seen.sighting().launch();
        RuntimeException error = seen.call().error();
        String detail = error == null ? "" : ": " + Failures.describe(error);
        if (seen.deleting()) {
            return Rest.waiting(
                    MachinePhase.TERMINATING,
                    "SettlingLaunch",
                    "waiting to learn whether launch " + launch.launchId() + " made an instance" + detail,
                    recheck);
        }
        // The last refusal stays on show while the next attempt is made, so that the status does not flicker.
        Verdict verdict = refusal(error, launch.placement())
                .or(() -> Optional.ofNullable(launch.refusal()).filter(earlier -> error == null && seen.wasStalled()))
                .map(cause -> Verdict.stalled(cause.reason(), cause.message()))
                .orElseGet(() ->
                        Verdict.waiting("Launching", "waiting for the cloud to launch " + launch.placement() + detail));
        return new Rest(MachinePhase.LAUNCHING, verdict, recheck);
    }
}
