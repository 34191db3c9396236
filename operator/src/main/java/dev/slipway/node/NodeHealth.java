package dev.slipway.node;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.api.Names;
import dev.slipway.api.ReadyState;
import dev.slipway.api.Reason;
import dev.slipway.api.Taint;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeCondition;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

public final class NodeHealth {
    static final String CLOUD_TAINT = "node.cloudprovider.kubernetes.io/uninitialized";
    private static final String CONTROL_PLANE = "node-role.kubernetes.io/control-plane";

    /** The kubelet's Ready condition has no reason of its own for this. */
    private static final String NETWORK_NOT_READY = "container runtime network not ready";

    private NodeHealth() {}

    public static Optional<NodeCondition> condition(Node node, String type) {
        return node.getStatus() == null
                ? Optional.empty()
                : node.getStatus().getConditions().stream()
                        .filter(condition -> condition.getType().equals(type))
                        .findFirst();
    }

    public static Instant since(Node node, NodeCondition condition) {
        return Instant.parse(requireNonNullElse(
                condition.getLastTransitionTime(), node.getMetadata().getCreationTimestamp()));
    }

    /** Returns empty while the kubelet reports. */
    public static Optional<Instant> unreachableSince(Node node) {
        return condition(node, "Ready")
                .filter(ready -> ready.getStatus().equals("Unknown"))
                .map(ready -> since(node, ready));
    }

    /** Returns the kubelet's message, or empty when the Node is Ready. */
    public static Optional<String> whyNotReady(Node node) {
        Optional<NodeCondition> ready = condition(node, "Ready");
        if (ready.isPresent() && ready.get().getStatus().equals("True")) {
            return Optional.empty();
        }
        return Optional.of(ready.map(NodeCondition::getMessage).orElse("the kubelet has not reported"));
    }

    /** Says why the NodeClass's afterJoin script keeps the Machine from being Ready, or returns empty. */
    public static Optional<ReadyState> afterJoin(Node node) {
        String script = "spec.scripts.afterJoin of the NodeClass";
        return Optional.ofNullable(node.getMetadata().getLabels().get(Names.AFTER_JOIN))
                .map(state -> state.equals(Names.AFTER_JOIN_PENDING)
                        ? ReadyState.waiting("AfterJoinRunning", "waiting for " + script + " to finish")
                        : ReadyState.waiting(
                                "AfterJoinFailed",
                                script + " failed with " + state.replace('-', ' ')
                                        + "; waiting for a retry to succeed. Its output is on the instance's console"));
    }

    /**
     * Names the add-ons that this Node waits for, if no Node shows that the cluster has them. Another machine would then
     * wait for them too.
     */
    public static List<ReadyState> missingAddOns(Node node, Supplier<List<Node>> all) {
        List<ReadyState> missing = new ArrayList<>();
        if (lacksNetwork(node)
                && all.get().stream().allMatch(other -> whyNotReady(other).isPresent())) {
            missing.add(ReadyState.stalled(
                    Reason.NO_POD_NETWORK, "no Node has a pod network; install a network add-on (a CNI plugin)"));
        }
        // A control plane's class need not use the cloud controller manager.
        if (isUninitialized(node)
                && all.get().stream()
                        .filter(other -> !other.getMetadata().getLabels().containsKey(CONTROL_PLANE))
                        .allMatch(NodeHealth::isUninitialized)) {
            missing.add(ReadyState.stalled(
                    Reason.NO_CLOUD_CONTROLLER,
                    "every worker still has the taint " + CLOUD_TAINT + "; install the cloud controller manager"));
        }
        return missing;
    }

    private static boolean lacksNetwork(Node node) {
        return whyNotReady(node).filter(why -> why.contains(NETWORK_NOT_READY)).isPresent();
    }

    private static boolean isUninitialized(Node node) {
        return node.getSpec().getTaints().stream()
                .anyMatch(taint -> taint.getKey().equals(CLOUD_TAINT));
    }

    /** Returns the taints that another controller has yet to remove from a new Node. */
    public static List<String> startupTaints(Node node, List<Taint> declared) {
        Set<String> identities = declared.stream().map(Taint::identity).collect(Collectors.toSet());
        return node.getSpec().getTaints().stream()
                .filter(taint -> taint.getKey().equals(CLOUD_TAINT)
                        || identities.contains(taint.getKey() + ":" + taint.getEffect()))
                .map(taint -> taint.getKey()
                        + (taint.getKey().equals(CLOUD_TAINT) ? " (by the cloud controller manager)" : ""))
                .toList();
    }
}
