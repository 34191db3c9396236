package dev.slipway.lab.e2e;

import static dev.slipway.lab.e2e.support.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.Lab;
import dev.slipway.lab.e2e.support.TestSet;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

@Order(1)
class RolloutIT extends EndToEnd {
    @Test
    void realNodesGoFrom133To134WithoutBreakingADisruptionBudget() {
        lab.assumeRealInstances();
        TestSet set = lab.setIn("default");
        set.create(
                        "template: {spec: {nodeClassName: lab, kubernetesVersion: 1.33.4, nodeLabels: {pool: %1$s}, taints: [{key: %1$s, effect: NoSchedule}]}}"
                                .formatted(set.name()))
                .awaitReady();
        assertThat(kubelets(set)).containsExactly("v1.33.4", "v1.33.4");
        lab.create("""
                apiVersion: apps/v1
                kind: Deployment
                metadata: {name: %1$s}
                spec:
                  replicas: 3
                  selector: {matchLabels: {app: %1$s}}
                  template:
                    metadata: {labels: {app: %1$s}}
                    spec:
                      nodeSelector: {pool: %1$s}
                      tolerations: [{key: %1$s}]
                      terminationGracePeriodSeconds: 1
                      containers: [{name: main, image: "lab.local/busybox:1", command: [sleep, "3600"]}]
                """.formatted(set.name()));
        lab.create("""
                apiVersion: policy/v1
                kind: PodDisruptionBudget
                metadata: {name: %1$s}
                spec: {minAvailable: 2, selector: {matchLabels: {app: %1$s}}}
                """.formatted(set.name()));
        Serving serving = new Serving();
        lab.afterwards(lab.kube().pods().withLabel("app", set.name()).inform(serving)::close);
        eventually(() -> assertThat(serving.pods).hasSize(3));
        serving.fewest.set(3);

        set.edit("template: {spec: {kubernetesVersion: 1.34.3}}");
        AtomicInteger mostInstances = new AtomicInteger();
        eventually(Duration.ofMinutes(3), () -> {
            mostInstances.accumulateAndGet(set.instances().size(), Math::max);
            TestSet.assertReason(set.get(), "MachinesReady");
        });

        assertThat(kubelets(set)).containsExactly("v1.34.3", "v1.34.3");
        assertThat(serving.fewest).hasValue(2);
        assertThat(mostInstances).hasValue(3);
        assertThat(set.everLaunched()).isEqualTo(4);
    }

    @Test
    void aCanaryThatNeverJoinsHaltsTheRolloutUntilTheEditIsReverted() {
        HasMetadata nodeClass = lab.nodeClass("");
        TestSet set = lab.setIn("default")
                .create("{template: {spec: {nodeClassName: %s}}}"
                        .formatted(nodeClass.getMetadata().getName()))
                .awaitReady();
        List<String> old = set.machineNames();

        lab.patch(nodeClass, "spec: {aws: {image: {id: " + Lab.DEAD_IMAGE + "}}}");
        // The timeout runs from the canary's creation, so a short one could end it before its launch.
        eventually(() -> assertThat(set.everLaunched()).isEqualTo(3));
        set.edit("rollout: {progressTimeout: 5s}");
        set.awaitReason("RolloutHalted", "progressTimeout");
        eventually(() -> assertThat(set.machineNames()).isEqualTo(old));

        set.edit("replicas: 3");
        eventually(() -> assertThat(set.get().getStatus().readyReplicas()).isEqualTo(3));
        lab.patch(nodeClass, "spec: {aws: {image: {id: %s}}}".formatted(Lab.SIMULATED_IMAGE));
        set.awaitReady();
        assertThat(set.machineNames()).containsAll(old);
        assertThat(set.everLaunched()).isEqualTo(4);
    }

    private List<String> kubelets(TestSet set) {
        return lab.kube().nodes().withLabel("pool", set.name()).list().getItems().stream()
                .map(node -> node.getStatus().getNodeInfo().getKubeletVersion())
                .toList();
    }

    /** Follows every change to the pods, so that no dip is missed between two looks. */
    private static final class Serving implements ResourceEventHandler<Pod> {
        final Set<String> pods = ConcurrentHashMap.newKeySet();
        final AtomicInteger fewest = new AtomicInteger();

        @Override
        public void onAdd(Pod pod) {
            note(pod, Readiness.isPodReady(pod) && !pod.isMarkedForDeletion());
        }

        @Override
        public void onUpdate(Pod before, Pod pod) {
            onAdd(pod);
        }

        @Override
        public void onDelete(Pod pod, boolean finalStateUnknown) {
            note(pod, false);
        }

        private void note(Pod pod, boolean serves) {
            if (serves) {
                pods.add(pod.getMetadata().getName());
            } else {
                pods.remove(pod.getMetadata().getName());
            }
            fewest.accumulateAndGet(pods.size(), Math::min);
        }
    }
}
