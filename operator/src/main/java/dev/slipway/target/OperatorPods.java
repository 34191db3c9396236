package dev.slipway.target;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.Names;
import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStateTerminated;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Judges the pods of an operator that runs on the control-plane machines of the cluster that it manages. */
public final class OperatorPods {
    private OperatorPods() {}

    /** Whether an operator has started on the Machine. One that has just failed a probe may be the only one there is. */
    public static boolean hasStarted(Machine machine, Target cluster) {
        return HomeCluster.nodeOf(machine, cluster.nodes()).stream()
                .flatMap(node -> podsOn(Names.of(node), cluster).stream())
                .anyMatch(pod -> isReady(pod)
                        || Stream.ofNullable(pod.getStatus())
                                .flatMap(status -> status.getContainerStatuses().stream())
                                .anyMatch(container -> container.getContainerID() != null));
    }

    public static Optional<String> whyNotReady(Machine machine, Target cluster) {
        return HomeCluster.nodeOf(machine, cluster.nodes())
                .map(Names::of)
                .map(node -> whyNotReady(node, podsOn(node, cluster)))
                .orElse(Optional.of("Machine " + Names.of(machine) + " has no Node for the operator yet"));
    }

    /** @param pods the operator's, on any Node */
    public static Optional<String> whyNotReady(String node, List<Pod> pods) {
        List<Pod> there = pods.stream()
                .filter(pod -> node.equals(pod.getSpec().getNodeName()) && !pod.isMarkedForDeletion())
                .toList();
        if (there.stream().anyMatch(OperatorPods::isReady)) {
            return Optional.empty();
        }
        return Optional.of(there.stream()
                .findFirst()
                .map(pod -> "the operator's pod " + Key.of(pod) + " on Node " + node + " is not ready" + cause(pod))
                .orElse("the operator has no pod on Node " + node + " yet" + unscheduled(pods)));
    }

    /** The pods of a Deployment do not count: a drain evicts them, under their disruption budget. */
    private static List<Pod> podsOn(String node, Target cluster) {
        return cluster.workloads().podsOn(node).stream()
                .filter(pod -> "slipway".equals(pod.getMetadata().getLabels().get("app.kubernetes.io/name"))
                        && pod.getMetadata().getOwnerReferences().stream()
                                .anyMatch(owner -> owner.getKind().equals("DaemonSet")))
                .toList();
    }

    private static boolean isReady(Pod pod) {
        return pod.getStatus() != null
                && pod.getStatus().getConditions().stream()
                        .anyMatch(condition ->
                                "Ready".equals(condition.getType()) && "True".equals(condition.getStatus()));
    }

    /** A pod that fits nowhere has no Node's name yet. */
    private static String unscheduled(List<Pod> pods) {
        return pods.stream()
                .filter(pod -> pod.getSpec().getNodeName() == null && pod.getStatus() != null)
                .flatMap(pod -> pod.getStatus().getConditions().stream())
                .flatMap(condition -> Stream.ofNullable(condition.getMessage()))
                .findFirst()
                .map(message -> ": " + message)
                .orElse("");
    }

    private static String cause(Pod pod) {
        return Stream.ofNullable(pod.getStatus())
                .flatMap(status -> status.getContainerStatuses().stream())
                .findFirst()
                .flatMap(container -> lastWords(container).or(() -> whyWaiting(container)))
                .map(cause -> ": " + cause)
                .orElse("");
    }

    /** The kubelet keeps the end of the log of a container that failed. */
    private static Optional<String> lastWords(ContainerStatus container) {
        return Optional.ofNullable(container.getLastState())
                .map(ContainerState::getTerminated)
                .map(ContainerStateTerminated::getMessage)
                .flatMap(log -> log.lines().filter(line -> !line.isBlank()).reduce((earlier, later) -> later))
                .map(line -> "it exited after it said: " + line);
    }

    private static Optional<String> whyWaiting(ContainerStatus container) {
        return Optional.ofNullable(container.getState())
                .map(ContainerState::getWaiting)
                .map(waiting -> requireNonNullElse(waiting.getReason(), "waiting")
                        + (waiting.getMessage() == null ? "" : " (" + waiting.getMessage() + ")"));
    }
}
