package dev.slipway.target;

import java.util.concurrent.Executor;

/**
 * A cluster that nodes join.
 *
 * @param lane where its slow calls run, so that they hold up no reconciler
 */
public record Target(
        Discovery discovery,
        Nodes nodes,
        Admissions admissions,
        Workloads workloads,
        Manifests manifests,
        Executor lane) {

    Target describedBy(Discovery other) {
        return new Target(other, nodes, admissions, workloads, manifests, lane);
    }
}
