package dev.slipway.machine;

import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.NodeClass;
import dev.slipway.cloud.Account;
import dev.slipway.cloud.Clouds;
import dev.slipway.handoff.Handoffs;
import dev.slipway.kube.ConfigObjects;
import dev.slipway.kube.Events;
import dev.slipway.kube.Store;
import dev.slipway.nodeclass.Drafts;
import dev.slipway.nodeclass.Revisions;
import dev.slipway.pki.Entropy;
import dev.slipway.target.Reach;
import dev.slipway.target.Target;
import dev.slipway.target.Targets;
import java.time.InstantSource;
import java.util.Optional;

/**
 * Everything outside a Machine that its controller reads or changes.
 *
 * @param home the cluster that the operator runs against
 */
public record Surroundings(
        Store<Machine> machines,
        Store<NodeClass> classes,
        Drafts drafts,
        Revisions revisions,
        Clouds clouds,
        Target home,
        Targets targets,
        Events events,
        InstantSource clock,
        Entropy entropy,
        Handoffs handoffs,
        ConfigObjects objects) {

    static Optional<Key> clusterOf(Machine machine) {
        return Targets.named(Key.of(machine), machine.getSpec());
    }

    static Key classOf(Machine machine) {
        return Key.of(machine).sibling(machine.getSpec().nodeClassName());
    }

    Account account(LaunchRecord launch) {
        return clouds.account(launch.connection());
    }

    Reach reach(Machine machine) {
        return clusterOf(machine).map(targets::reach).orElseGet(() -> Reach.home(home));
    }

    /** @throws StaleException when the Machine's cluster is no longer connected */
    Target target(Machine machine) {
        return reach(machine).require();
    }
}
