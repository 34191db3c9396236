package dev.slipway.lab.simulated;

import dev.slipway.lab.core.Instance;
import dev.slipway.lab.core.Launch;
import dev.slipway.lab.core.Shape;
import dev.slipway.lab.core.Volume;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The Node that one boot of an instance registers, and the status that it reports. */
record NodeDocuments(Instance instance, JoinSettings settings, String bootId) {
    Map<String, Object> node() {
        Launch launch = instance.launch();
        List<Object> taints = new ArrayList<>();
        settings.config().path("registerWithTaints").forEach(taints::add);
        if (settings.externalCloud()) {
            taints.add(Map.of(
                    "key", "node.cloudprovider.kubernetes.io/uninitialized", "value", "true", "effect", "NoSchedule"));
        }
        Map<String, String> labels = Map.of(
                "kubernetes.io/hostname", settings.nodeName(),
                "kubernetes.io/os", "linux",
                "kubernetes.io/arch", launch.shape().architecture(),
                "beta.kubernetes.io/os", "linux",
                "beta.kubernetes.io/arch", launch.shape().architecture(),
                "node.kubernetes.io/instance-type", launch.shape().name(),
                "topology.kubernetes.io/region", launch.placement().region(),
                "topology.kubernetes.io/zone", launch.placement().zone());
        return Map.of(
                "apiVersion", "v1",
                "kind", "Node",
                "metadata",
                        Map.of(
                                "name", settings.nodeName(),
                                "labels", labels,
                                "annotations",
                                        Map.of("volumes.kubernetes.io/controller-managed-attach-detach", "true")),
                "spec", Map.of("providerID", launch.providerId(), "taints", taints),
                "status", status(false, true));
    }

    /** Without {@code transition} the conditions keep their transition times when merged. */
    Map<String, Object> status(boolean ready, boolean transition) {
        Shape shape = instance.launch().shape();
        Map<String, String> capacity = new HashMap<>(Map.of(
                "cpu", Integer.toString(shape.cpus()),
                "memory", shape.memoryMiB() + "Mi",
                "pods", settings.config().path("maxPods").asText("110")));
        instance.volumes().stream()
                .filter(Volume::root)
                .forEach(root -> capacity.put("ephemeral-storage", root.sizeGiB() + "Gi"));
        if (shape.gpus() > 0) {
            capacity.put("nvidia.com/gpu", Integer.toString(shape.gpus()));
        }
        return Map.of(
                "capacity",
                capacity,
                "allocatable",
                capacity,
                "addresses",
                List.of(
                        Map.of("type", "InternalIP", "address", instance.address()),
                        Map.of("type", "Hostname", "address", settings.nodeName())),
                "daemonEndpoints",
                Map.of("kubeletEndpoint", Map.of("Port", 10250)),
                "nodeInfo",
                nodeInfo(),
                "conditions",
                conditions(ready, transition));
    }

    private Map<String, String> nodeInfo() {
        return Map.of(
                "machineID",
                instance.id(),
                "systemUUID",
                instance.id(),
                "bootID",
                bootId,
                "osImage",
                "Simulated",
                "containerRuntimeVersion",
                "simulated://1",
                "kubeletVersion",
                "v" + settings.version(),
                "operatingSystem",
                "linux",
                "architecture",
                instance.launch().shape().architecture());
    }

    private static List<Map<String, String>> conditions(boolean ready, boolean transition) {
        String now = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
        List<Map<String, String>> conditions = List.of(
                condition(
                        "MemoryPressure",
                        false,
                        "KubeletHasSufficientMemory",
                        "kubelet has sufficient memory available"),
                condition("DiskPressure", false, "KubeletHasNoDiskPressure", "kubelet has no disk pressure"),
                condition("PIDPressure", false, "KubeletHasSufficientPID", "kubelet has sufficient PID available"),
                ready
                        ? condition("Ready", true, "KubeletReady", "kubelet is posting ready status")
                        : condition(
                                "Ready",
                                false,
                                "KubeletNotReady",
                                "container runtime network not ready: cni plugin not initialized"));
        for (Map<String, String> condition : conditions) {
            condition.put("lastHeartbeatTime", now);
            if (transition) {
                condition.put("lastTransitionTime", now);
            }
        }
        return conditions;
    }

    private static Map<String, String> condition(String type, boolean holds, String reason, String message) {
        return new HashMap<>(
                Map.of("type", type, "status", holds ? "True" : "False", "reason", reason, "message", message));
    }
}
