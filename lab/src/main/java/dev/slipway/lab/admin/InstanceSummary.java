package dev.slipway.lab.admin;

import dev.slipway.lab.core.Instance;
import dev.slipway.lab.core.Launch;
import dev.slipway.lab.core.State;

/** One row of {@code cloud instances}. */
public record InstanceSummary(String id, String cloud, String machine, String zone, String type, State state) {
    static InstanceSummary of(Instance instance) {
        Launch launch = instance.launch();
        return new InstanceSummary(
                instance.id(),
                launch.placement().cloud(),
                instance.machine(),
                launch.placement().zone(),
                launch.shape().name(),
                instance.state());
    }
}
