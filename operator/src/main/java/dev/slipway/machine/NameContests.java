package dev.slipway.machine;

import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import java.util.Comparator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says who else wants a Machine's node name. */
final class NameContests {
    private final Surroundings world;
    private final Claims claims;

    NameContests(Surroundings world, Claims claims) {
        this.world = world;
        this.claims = claims;
    }

    /** What already uses the name that a Machine would give its Node. */
    @Nullable
    String holder(Machine machine) {
        String name = machine.getMetadata().getName();
        if (world.reach(machine)
                .connected()
                .flatMap(target -> target.nodes().named(name))
                .isPresent()) {
            return "a Node of another instance";
        }
        return rivals(machine, name)
                .findFirst()
                .map(rival -> "the Machine " + Key.of(rival))
                .orElse(null);
    }

    boolean isLost(Machine machine, LaunchRecord.Binding binding) {
        // Two namespaces can each launch a Machine of one name at the same moment. The older one gets the name.
        Comparator<Machine> seniority = Comparator.<Machine, String>comparing(
                        each -> each.getMetadata().getCreationTimestamp())
                .thenComparing(each -> each.getMetadata().getNamespace());
        return rivals(machine, binding.nodeName()).anyMatch(rival -> seniority.compare(rival, machine) < 0)
                || world.target(machine).nodes().live(binding.nodeName()).isPresent();
    }

    /** Other Machines of its cluster that are launched, or being launched, under this node name. */
    private Stream<Machine> rivals(Machine machine, String nodeName) {
        return claims.ofNodeName(nodeName).stream()
                .filter(other -> other.getSpec().hasNode() && !Key.of(other).equals(Key.of(machine)))
                .filter(other -> Surroundings.clusterOf(other).equals(Surroundings.clusterOf(machine)))
                .filter(other -> LaunchRecord.readable(other)
                        .filter(launch -> !launch.isRefused()
                                && (launch.instance() == null
                                        || launch.instance().nodeName().equals(nodeName)))
                        .isPresent());
    }
}
