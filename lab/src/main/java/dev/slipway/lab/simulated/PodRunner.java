package dev.slipway.lab.simulated;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reports the pods bound to a node as running, and finishes their deletion. */
final class PodRunner {
    private final ApiConnection api;
    private final String address;
    /** The watch lags behind the writes, so a version of a pod is acted on once. */
    private final Set<String> handledVersions = new HashSet<>();

    PodRunner(ApiConnection api, String address) {
        this.api = api;
        this.address = address;
    }

    void sync(List<Pod> pods, boolean networkReady) throws IOException {
        handledVersions.retainAll(pods.stream().map(PodRunner::version).collect(Collectors.toSet()));
        for (Pod pod : pods) {
            if (handledVersions.contains(version(pod))) {
                continue;
            }
            if (pod.getMetadata().getDeletionTimestamp() != null) {
                finish(pod);
                handledVersions.add(version(pod));
            } else if (!isOver(pod)
                    && !isReady(pod)
                    && (networkReady || Boolean.TRUE.equals(pod.getSpec().getHostNetwork()))) {
                report(pod, running(pod));
                handledVersions.add(version(pod));
            }
        }
    }

    private void finish(Pod pod) throws IOException {
        // Controllers that hold a pod with a finalizer, as the Job controller does, wait for a final phase.
        if (!pod.getMetadata().getFinalizers().isEmpty() && !isOver(pod)) {
            report(pod, Map.of("phase", "Failed", "conditions", List.of(Map.of("type", "Ready", "status", "False"))));
        }
        if (!Objects.equals(pod.getMetadata().getDeletionGracePeriodSeconds(), 0L)) {
            Map<String, Object> options = Map.of(
                    "gracePeriodSeconds",
                    0,
                    "preconditions",
                    Map.of("uid", pod.getMetadata().getUid()));
            api.write("DELETE", path(pod), options).check(404, 409);
        }
    }

    private void report(Pod pod, Map<String, Object> status) throws IOException {
        api.write(
                        "PATCH",
                        path(pod) + "/status",
                        Map.of("metadata", Map.of("uid", pod.getMetadata().getUid()), "status", status))
                .check(404, 409);
    }

    private Map<String, Object> running(Pod pod) {
        String now = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
        return Map.of(
                "phase",
                "Running",
                "hostIP",
                address,
                "podIP",
                address,
                "startTime",
                now,
                "conditions",
                Stream.of("PodReadyToStartContainers", "Initialized", "ContainersReady", "Ready")
                        .map(type -> Map.of("type", type, "status", "True", "lastTransitionTime", now))
                        .toList(),
                "containerStatuses",
                pod.getSpec().getContainers().stream()
                        .map(container -> running(container, now))
                        .toList());
    }

    private static Map<String, Object> running(Container container, String since) {
        return Map.of(
                "name",
                container.getName(),
                "image",
                container.getImage(),
                "imageID",
                "",
                "ready",
                true,
                "started",
                true,
                "restartCount",
                0,
                "state",
                Map.of("running", Map.of("startedAt", since)));
    }

    private static boolean isOver(Pod pod) {
        return List.of("Succeeded", "Failed").contains(pod.getStatus().getPhase());
    }

    private static boolean isReady(Pod pod) {
        return pod.getStatus().getConditions().stream()
                .anyMatch(condition -> condition.getType().equals("Ready")
                        && condition.getStatus().equals("True"));
    }

    private static String version(Pod pod) {
        return pod.getMetadata().getUid() + "/" + pod.getMetadata().getResourceVersion();
    }

    private static String path(Pod pod) {
        return "/api/v1/namespaces/" + pod.getMetadata().getNamespace() + "/pods/"
                + pod.getMetadata().getName();
    }
}
