package dev.slipway.machine.observe;

import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.machine.MachineContext;
import dev.slipway.machine.record.LaunchRecord;
import dev.slipway.target.Target;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the other Nodes and Machines that use a Machine's node name. */
record NodeNameConflicts(MachineContext context, MachineIndex index) {
    /** Describes what already uses the name that the Machine would give its Node. */
    @Nullable
    String holder(Machine machine) {
        String name = machine.getMetadata().getName();
        Optional<Target> cluster = context.connectionState(machine).connected();
        if (cluster.flatMap(target -> target.nodes().named(name)).isPresent()) {
            return "a Node of another instance";
        }
        return competitors(machine, name)
                .findFirst()
                .map(other -> "the Machine " + Key.of(other))
                .orElse(null);
    }

    boolean isTaken(Machine machine, LaunchRecord.Binding binding) {
        // Two namespaces can each launch a Machine of one name at the same moment. The older one gets the name.
        Comparator<Machine> byAge = Comparator.<Machine, String>comparing(
                        each -> each.getMetadata().getCreationTimestamp())
                .thenComparing(each -> each.getMetadata().getNamespace());
        return competitors(machine, binding.nodeName()).anyMatch(other -> byAge.compare(other, machine) < 0)
                || context.target(machine).nodes().live(binding.nodeName()).isPresent();
    }

    private Optional<Key> joinedBy(Machine machine) {
        return context.targets().joinedBy(Key.of(machine), machine.getSpec());
    }

    /** Returns the cluster's other Machines that are launched, or being launched, under this node name. */
    private Stream<Machine> competitors(Machine machine, String nodeName) {
        return index.ofNodeName(nodeName).stream()
                .filter(other -> other.getSpec().hasNode() && !Key.of(other).equals(Key.of(machine)))
                .filter(other -> joinedBy(other).equals(joinedBy(machine)))
                .filter(other -> LaunchRecord.readable(other)
                        .filter(launch -> !launch.isRefused()
                                && (launch.instance() == null
                                        || launch.instance().nodeName().equals(nodeName)))
                        .isPresent());
    }
}
