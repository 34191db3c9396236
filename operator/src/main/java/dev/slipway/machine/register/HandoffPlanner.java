package dev.slipway.machine.register;

import static com.google.common.collect.Comparators.max;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.api.MachinePhase;
import dev.slipway.api.Reason;
import dev.slipway.bootstrap.OwnerAdditions;
import dev.slipway.handoff.HandoffClaim;
import dev.slipway.handoff.Handoffs;
import dev.slipway.machine.plan.Plan;
import dev.slipway.machine.plan.Step;
import dev.slipway.machine.plan.Wait;
import dev.slipway.machine.record.HandoffRecord;
import dev.slipway.machine.record.LaunchRecord;
import dev.slipway.machine.run.RunningPlanner;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Takes a handoff from open to closed. The claim is recorded before it is answered, so a second claim changes nothing.
 * The receipt is recorded before the Lease that shows it is deleted.
 */
public final class HandoffPlanner {
    /** The owner's Secret is polled, because Secrets are not watched. */
    private static final Duration SUPPLY_POLL_INTERVAL = Duration.ofMillis(500);

    private HandoffPlanner() {}

    /**
     * @param additions null when the revision is gone
     * @param supplied by the Machine's owner
     * @param attendedSince when the laptop last started or woke, for a direct handoff
     */
    public record Input(
            HandoffRecord record,
            Handoffs.Written written,
            @Nullable OwnerAdditions additions,
            Map<String, byte[]> supplied,
            Instant attendedSince) {}

    public static Plan next(RunningPlanner.Input running, Input input, Instant now) {
        LaunchRecord launch = running.launch();
        Step close = new Step(act -> act.launch().closeHandoff(launch));
        // A Node proves that the handoff was received, even if the record was restored from an older backup.
        if (running.observed().node() != null) {
            return close;
        }
        return switch (input.record().state()) {
            case OPEN ->
                input.written().claim() == null
                        ? awaitMachine(running, input, "claim", now)
                        : recordClaim(running, input, input.written().claim());
            case CLAIMED -> answer(running, input, now);
            case ANSWERED ->
                input.written().receipt()
                        ? Step.save(launch.with(HandoffRecord.RECEIVED))
                        : awaitMachine(running, input, "receive", now);
            case RECEIVED -> close;
        };
    }

    private static Plan recordClaim(RunningPlanner.Input running, Input input, String claim) {
        if (input.additions() == null) {
            return revisionIsGone(running);
        }
        Set<String> keys = input.additions().keys().stream()
                .map(OwnerAdditions.GeneratedKey::name)
                .collect(Collectors.toSet());
        boolean readable = HandoffClaim.parse(claim)
                .filter(parsed -> parsed.certificateRequests().keySet().equals(keys))
                .isPresent();
        return Step.save(
                running.launch().with(readable ? HandoffRecord.claimed(claim) : HandoffRecord.UNREADABLE_CLAIM));
    }

    private static Plan answer(RunningPlanner.Input running, Input input, Instant now) {
        Optional<HandoffClaim> claim = input.record().parsedClaim();
        if (claim.isEmpty()) {
            String message = "the handoff's claim is not one that the boot script writes, so it was not answered";
            return running.observed().fail(Reason.HANDOFF_REFUSED.value(), message);
        }
        if (input.additions() == null) {
            return revisionIsGone(running);
        }
        List<String> missing = input.additions().supplied().stream()
                .map(OwnerAdditions.SuppliedFile::name)
                .filter(name -> !input.supplied().containsKey(name))
                .toList();
        if (!missing.isEmpty()) {
            String owner = requireNonNullElse(running.launch().identity().parent(), "its owner");
            return await(
                    running,
                    input,
                    "waiting for " + owner + " to supply " + String.join(", ", missing),
                    SUPPLY_POLL_INTERVAL,
                    now);
        }
        return new Step(act -> act.launch().answerHandoff(running.launch(), claim.get(), input.supplied()));
    }

    private static Plan awaitMachine(RunningPlanner.Input running, Input input, String verb, Instant now) {
        String obstacle = input.written().obstacle();
        String awaited = "waiting for instance " + running.binding().id() + " to " + verb + " its handoff";
        return await(running, input, obstacle == null ? awaited : awaited + "; " + obstacle, Wait.SETTLED, now);
    }

    private static Plan await(
            RunningPlanner.Input running, Input input, String awaited, Duration recheck, Instant now) {
        Instant deadline = max(
                JoinPlanner.failsAt(running),
                input.attendedSince().plus(running.machine().getSpec().joinTimeoutOrDefault()));
        if (now.isBefore(deadline)) {
            return Wait.waiting(MachinePhase.BOOTING, Reason.WAITING_FOR_HANDOFF, awaited, recheck)
                    .within(Wait.until(deadline, now));
        }
        return JoinPlanner.timeOut(running, "HandoffTimeout", "the handoff was not received", awaited);
    }

    private static Plan revisionIsGone(RunningPlanner.Input running) {
        return Wait.stalled(
                MachinePhase.BOOTING,
                "RevisionNotFound",
                "Secret " + requireNonNull(running.launch().request()).revision()
                        + ", which the handoff is made from, does not exist; restore it, or delete this Machine");
    }
}
