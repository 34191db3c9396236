package dev.slipway.lab.admin;

import dev.slipway.lab.core.Balancer;
import java.util.List;

/** @param members the names of the Machines whose instances are registered */
public record BalancerSummary(String cloud, String name, String address, List<String> members) {
    static BalancerSummary of(Balancer balancer) {
        return new BalancerSummary(
                balancer.cloud(),
                balancer.name(),
                balancer.address(),
                balancer.targets().stream()
                        .map(target -> target.instance().machine())
                        .sorted()
                        .toList());
    }
}
