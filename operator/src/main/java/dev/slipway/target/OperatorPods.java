package dev.slipway.target;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.api.Key;
import io.fabric8.kubernetes.api.model.ContainerStateWaiting;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Judges the pods of an operator that runs on the control-plane machines of the cluster that it manages. */
public final class OperatorPods {
    private OperatorPods() {}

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
                .orElse("the operator has no pod on Node " + node + " yet"));
    }

    private static boolean isReady(Pod pod) {
        return pod.getStatus() != null
                && pod.getStatus().getConditions().stream()
                        .anyMatch(condition ->
                                "Ready".equals(condition.getType()) && "True".equals(condition.getStatus()));
    }

    private static String cause(Pod pod) {
        return Stream.ofNullable(pod.getStatus())
                .flatMap(status -> status.getContainerStatuses().stream())
                .flatMap(container -> Stream.ofNullable(container.getState()))
                .flatMap(state -> Stream.ofNullable(state.getWaiting()))
                .findFirst()
                .map(OperatorPods::describe)
                .orElse("");
    }

    private static String describe(ContainerStateWaiting waiting) {
        return ": " + requireNonNullElse(waiting.getReason(), "waiting")
                + (waiting.getMessage() == null ? "" : " (" + waiting.getMessage() + ")");
    }
}
