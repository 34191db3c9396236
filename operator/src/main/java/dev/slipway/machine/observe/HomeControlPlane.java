package dev.slipway.machine.observe;

import dev.slipway.api.ApiServerHealth;
import dev.slipway.api.Machine;
import dev.slipway.api.MachinePhase;
import dev.slipway.api.MachineSpec;
import dev.slipway.api.Names;
import dev.slipway.machine.MachineContext;
import dev.slipway.target.OperatorPods;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Says whether the operator can do without a control-plane machine of the cluster that it runs in. */
record HomeControlPlane(MachineContext context, MachineIndex index) {
    /**
     * A machine that has an operator goes only when every other that serves has one too, and no deadline ends this. It matters
     * where no successor has been judged first: when the cluster shrinks, and when a Host is reused.
     */
    Optional<String> missingOperator(Machine machine) {
        if (!isOne(machine)
                || !ApiServerHealth.serves(machine)
                || Names.annotation(machine, Names.ENDPOINT_HOOK) != null
                || machine.getStatus().phase() == MachinePhase.TERMINATING
                || !OperatorPods.hasStarted(machine, context.home())) {
            return Optional.empty();
        }
        List<Machine> staying = others(machine)
                .filter(other -> !other.isMarkedForDeletion() && ApiServerHealth.serves(other))
                .toList();
        return staying.isEmpty()
                ? Optional.of("no other one serves")
                : staying.stream()
                        .flatMap(other -> OperatorPods.whyNotReady(other, context.home()).stream())
                        .findFirst();
    }

    /** A member that has never served is at most a learner, or is about to serve. */
    boolean holdsQuorum(Machine machine) {
        if (!isOne(machine) || !ApiServerHealth.serves(machine)) {
            return false;
        }
        List<Machine> voters = others(machine)
                .filter(other -> ApiServerHealth.of(other).isPresent())
                .toList();
        long running = voters.stream()
                .filter(other -> ApiServerHealth.serves(other) && !Names.isSet(other, Names.STOP))
                .count();
        return 2 * running <= voters.size() + 1;
    }

    private boolean isOne(Machine machine) {
        return isControlPlane(machine)
                && MachineContext.clusterOf(machine)
                        .filter(context.targets()::isHome)
                        .isPresent();
    }

    /** The hook is on for as long as a Machine may be a member. */
    private Stream<Machine> others(Machine machine) {
        return MachineContext.clusterOf(machine).stream()
                .flatMap(cluster -> index.ofCluster(cluster).stream())
                .filter(other -> isControlPlane(other)
                        && !Names.of(other).equals(Names.of(machine))
                        && Names.annotation(other, Names.ETCD_HOOK) != null);
    }

    private static boolean isControlPlane(Machine machine) {
        return machine.getSpec().roleOrDefault() == MachineSpec.Role.CONTROL_PLANE;
    }
}
