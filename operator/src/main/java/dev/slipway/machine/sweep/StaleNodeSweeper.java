package dev.slipway.machine.sweep;

import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.Names;
import dev.slipway.cloud.CloudException;
import dev.slipway.cloud.ConnectionConfig;
import dev.slipway.cloud.Instance;
import dev.slipway.cloud.connection.CloudConnection;
import dev.slipway.kube.Gate;
import dev.slipway.kube.StaleException;
import dev.slipway.machine.MachineContext;
import dev.slipway.machine.plan.CallErrors;
import dev.slipway.machine.record.InstanceRef;
import dev.slipway.target.Nodes;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deletes a Cluster's Nodes that have outlived both their Machine and their instance. An etcd restore brings such Nodes
 * back, and a Machine that is deleted while its cluster is unreachable leaves one behind. The instance is checked in
 * the account that the Node names, and the Machine with a live read.
 */
public final class StaleNodeSweeper {
    private static final Logger log = LoggerFactory.getLogger(StaleNodeSweeper.class);

    /** An orphaned instance may run on for years. */
    private static final Duration ASK_AGAIN_AFTER = Duration.ofMinutes(2);

    private final MachineContext context;
    private final Gate gate;

    private final Map<String, Instant> askedAt = new HashMap<>();

    public StaleNodeSweeper(MachineContext context, Gate gate) {
        this.context = context;
        this.gate = gate;
    }

    /** Call every few seconds, from one thread. It may block. */
    public void sweep() {
        Instant now = context.clock().instant();
        askedAt.values().removeIf(asked -> now.isAfter(asked.plus(ASK_AGAIN_AFTER)));
        context.targets().connected().forEach((cluster, target) -> {
            try {
                gate.run(cluster.namespace(), () -> sweep(cluster, target.nodes()));
            } catch (CloudException | KubernetesClientException | StaleException e) {
                log.warn("Left the stale Nodes of Cluster {} for later: {}", cluster, CallErrors.describe(e));
            }
        });
    }

    private void sweep(Key cluster, Nodes nodes) {
        List<Node> candidates = nodes.all().stream()
                .filter(node -> !askedAt.containsKey(node.getMetadata().getUid())
                        && !node.isMarkedForDeletion()
                        && isUnclaimed(cluster, node, context.machines()::get))
                .toList();
        if (candidates.isEmpty()) {
            return;
        }
        for (ConnectionConfig connection : connections(cluster.namespace())) {
            for (Node node : gone(connection, candidates)) {
                if (isUnclaimed(cluster, node, context.machines()::live)) {
                    nodes.delete(node);
                    log.info(
                            "Removed Node {} from Cluster {}: its Machine and its instance are gone",
                            Names.of(node),
                            cluster);
                }
            }
        }
    }

    /** A newer Machine of the same name does not claim the Node. It is waiting for the name to become free. */
    private static boolean isUnclaimed(Key cluster, Node node, Function<Key, Optional<Machine>> machines) {
        String name = Names.annotation(node, Names.NODE_MACHINE);
        String providerId = node.getSpec().getProviderID();
        return name != null
                && providerId != null
                && cluster.namespace().equals(Names.annotation(node, Names.NODE_MACHINE_NAMESPACE))
                && machines.apply(cluster.sibling(name))
                        .map(machine -> machine.getSpec().providerID())
                        .filter(own -> Nodes.providerIdSuffix(own).equals(Nodes.providerIdSuffix(providerId)))
                        .isEmpty();
    }

    private List<ConnectionConfig> connections(String namespace) {
        return context.classes().all().stream()
                .filter(nodeClass -> nodeClass.getMetadata().getNamespace().equals(namespace)
                        && nodeClass.getStatus().resolved() != null)
                .flatMap(nodeClass -> context.clouds().connectionConfig(namespace, nodeClass.getSpec()).stream())
                .distinct()
                .toList();
    }

    private List<Node> gone(ConnectionConfig connection, List<Node> candidates) {
        CloudConnection account = context.clouds().connectionFor(connection);
        String accountId = account.inventory().listingStatus().account();
        if (accountId == null) {
            return List.of();
        }
        String accountName = InstanceRef.accountOf(connection, accountId);
        Map<String, Node> byInstance = new HashMap<>();
        for (Node node : candidates) {
            if (accountName.equals(Names.annotation(node, Names.NODE_ACCOUNT))) {
                account.provider().instanceId(node.getSpec().getProviderID()).ifPresent(id -> byInstance.put(id, node));
            }
        }
        if (byInstance.isEmpty()) {
            return List.of();
        }
        Map<String, Instance.State> states = new HashMap<>();
        account.api(accountId).describe(byInstance.keySet()).forEach(found -> states.put(found.id(), found.state()));
        Instant now = context.clock().instant();
        Duration readLag = account.provider().capabilities().readLag();
        List<Node> gone = new ArrayList<>();
        byInstance.forEach((id, node) -> {
            Instance.State state = states.get(id);
            // Reads may lag behind a launch, so they must have had the time to show it.
            Instant registered = Instant.parse(node.getMetadata().getCreationTimestamp());
            if (state == null ? now.isAfter(registered.plus(readLag)) : state == Instance.State.TERMINATED) {
                gone.add(node);
            } else if (state == null || !state.isEnding()) {
                askedAt.put(node.getMetadata().getUid(), now);
            }
        });
        return gone;
    }
}
