package dev.slipway.machineset;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.api.Condition;
import dev.slipway.api.Formats;
import dev.slipway.api.Machine;
import dev.slipway.api.MachinePhase;
import dev.slipway.api.MachineSetSpec;
import dev.slipway.api.MachineStatus;
import dev.slipway.api.Names;
import dev.slipway.api.ReadyState;
import dev.slipway.api.Reason;
import dev.slipway.api.RolloutSpec;
import dev.slipway.machine.record.LaunchRecord;
import dev.slipway.machineset.plan.PoolMachine;
import dev.slipway.machineset.plan.PoolMachine.Flag;
import dev.slipway.machineset.plan.PoolMachine.Stage;
import io.fabric8.kubernetes.api.model.Node;
import java.time.Instant;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads a Machine and its Node as a {@link PoolMachine}. */
public final class PoolMachines {
    private PoolMachines() {}

    static PoolMachine of(
            Machine machine,
            @Nullable Node node,
            MachineSetSpec spec,
            @Nullable String operatorNode,
            boolean hasOldCa) {
        String name = Names.of(machine);
        MachineStatus status = machine.getStatus();
        Instant createdAt = machine.firstCreatedAt();
        ReadyState readyState = ReadyState.of(status.conditions())
                .orElseGet(() -> ReadyState.waiting("Pending", "waiting to be launched"));
        Instant stateSince = Condition.find(status.conditions(), Condition.READY)
                .flatMap(ready -> Formats.time(ready.lastTransitionTime()))
                .orElse(createdAt);
        Stage stage = stage(machine, readyState);
        ReadyState unhealthy = status.phase() == MachinePhase.UNHEALTHY ? readyState : null;
        PoolMachine.UnhealthyCondition condition = stage == Stage.JOINED || (unhealthy != null && stage != Stage.LOST)
                ? NodeChecks.unhealthyCondition(spec.repairOrDefault(), node, unhealthy, stateSince)
                        .orElse(null)
                : null;
        Instant readySince = null;
        if (stage == Stage.JOINED && node != null && readyState.state() == ReadyState.State.READY) {
            RolloutSpec.ReadinessGates gates = spec.rolloutOrDefault().readinessGatesOrDefault();
            Optional<String> lack =
                    condition == null ? NodeChecks.unmetGate(gates, node) : Optional.of(condition.description());
            readySince = lack.isPresent() ? null : NodeChecks.gatesMetSince(gates, node, stateSince);
            readyState =
                    lack.map(what -> ReadyState.waiting("NodeNotReady", what)).orElse(readyState);
        }
        Set<Flag> flags = EnumSet.noneOf(Flag.class);
        for (Flag flag : Flag.values()) {
            boolean applies = switch (flag) {
                case MARKED_FOR_SCALE_IN -> Names.isSet(machine, Names.DELETE_MACHINE);
                case DO_NOT_DISRUPT ->
                    Names.isSet(machine, Names.DO_NOT_DISRUPT)
                            || Names.isSet(machine, Names.PAUSED)
                            || (node != null && Names.isSet(node, Names.DO_NOT_DISRUPT));
                case PAUSED -> Names.isSet(machine, Names.PAUSED);
                case HOSTS_OPERATOR -> node != null && Names.of(node).equals(operatorNode);
                case HAS_NODE -> status.nodeRef() != null;
                case ATTEMPTED -> status.phase() == MachinePhase.LAUNCHING;
                case REBOOTING -> isRebooting(machine, readyState);
                case OLD_CA -> hasOldCa;
                case MAINTENANCE -> Names.isSet(machine, Names.MAINTENANCE_AT);
                case INTERRUPTED -> Names.isSet(machine, Names.INTERRUPTED);
            };
            if (applies) {
                flags.add(flag);
            }
        }
        return new PoolMachine(
                name,
                PoolMachineNames.indexOf(name),
                revisionOf(machine),
                requireNonNullElse(machine.getSpec().zone(), ""),
                stage,
                LaunchRecord.gotHostAt(machine).orElse(createdAt),
                readySince,
                condition,
                Formats.time(Names.annotation(machine, Names.REBOOT)).orElse(null),
                readyState,
                flags);
    }

    private static boolean isRebooting(Machine machine, ReadyState readyState) {
        String request = Names.annotation(machine, Names.REBOOT);
        return request != null
                && (!request.equals(Names.annotation(machine, Names.REBOOTED)) || readyState.is(Reason.REBOOTING));
    }

    /** The revision is both a label and an annotation, so that stripping either from a Machine does not get it replaced. */
    public static String revisionOf(Machine machine) {
        return requireNonNullElse(
                Names.annotation(machine, Names.REVISION),
                machine.getMetadata().getLabels().getOrDefault(Names.REVISION, ""));
    }

    private static Stage stage(Machine machine, ReadyState readyState) {
        MachineStatus status = machine.getStatus();
        if (machine.isMarkedForDeletion()) {
            return Names.annotation(machine, Removals.KEEP_HOOK) == null ? Stage.DELETING : Stage.KEPT;
        }
        boolean failed = status.phase() == MachinePhase.FAILED;
        if (Names.isSet(machine, Names.INTERRUPTED)
                || (failed && (status.nodeRef() != null || readyState.is(Reason.INSTANCE_GONE)))) {
            return Stage.LOST;
        }
        if (failed || (readyState.state() == ReadyState.State.STALLED && readyState.is(Reason.BOOTSTRAP_FAILED))) {
            return Stage.FAILED_TO_BOOT;
        }
        if (status.nodeRef() != null) {
            return Stage.JOINED;
        }
        return machine.getSpec().providerID() == null ? Stage.UNLAUNCHED : Stage.BOOTING;
    }
}
