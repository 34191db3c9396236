package dev.slipway.cluster;

import dev.slipway.api.Names;
import dev.slipway.sim.MemoryCloud;
import dev.slipway.sim.MemoryCluster;
import dev.slipway.sim.Yaml;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;

/** Makes {@code demo} manage itself: its Nodes show in the operator's own cluster, each with a pod of the operator. */
final class HomeFixture {
    final ClusterFixture fixture;

    /** The Nodes on which the operator's image can be pulled. */
    Predicate<String> pulls = node -> true;

    private final Set<String> registered = new HashSet<>();
    private final Set<String> shown = new HashSet<>();

    HomeFixture(String spec) {
        fixture = ClusterFixture.ready(spec);
        Runnable checks = fixture.sim.invariant;
        fixture.sim.invariant = () -> {
            register();
            show();
            checks.run();
        };
        fixture.until(() -> fixture.cluster().saysHome());
    }

    void setStatus(String node, String patch) {
        fixture.sim.cluster.pods.edit("slipway-" + node, patch);
        fixture.planes.api().pods.edit("slipway-" + node, patch);
    }

    /** The simulation's own kubelets are those of workers. */
    private void register() {
        MemoryCluster api = fixture.planes.api();
        for (MemoryCloud.Vm vm : fixture.sim.cloud.running()) {
            if (fixture.planes.serves(vm) && registered.add(vm.id)) {
                String providerId =
                        fixture.sim.machines.get(vm.machine()).getSpec().providerID();
                api.nodes.create(Yaml.read(
                        Node.class,
                        "{metadata: {name: %s}, spec: {providerID: '%s'}}".formatted(vm.machine(), providerId)));
                fixture.sim.kubelets.report(api, vm.machine(), "True");
            }
        }
    }

    private void show() {
        MemoryCluster home = fixture.sim.cluster;
        for (Node node : fixture.planes.api().nodes.all()) {
            if (Names.annotation(node, Names.NODE_MACHINE) != null && shown.add(Names.of(node))) {
                home.nodes.create(node);
                Pod pod = Yaml.read(Pod.class, """
                        metadata:
                          name: slipway-%1$s
                          namespace: default
                          labels: {app.kubernetes.io/name: slipway}
                          ownerReferences: [{kind: DaemonSet, name: slipway, controller: true}]
                        spec: {nodeName: %1$s}
                        status: {containerStatuses: [{state: {waiting: {reason: ImagePullBackOff}}}]}
                        """.formatted(Names.of(node)));
                home.pods.create(pod);
                fixture.planes.api().pods.create(pod);
            }
        }
        for (String node : Set.copyOf(shown)) {
            String pod = "slipway-" + node;
            if (fixture.planes.api().nodes.find(node).isEmpty()) {
                shown.remove(node);
                home.nodes.delete(node);
                home.pods.delete(pod);
            } else if (pulls.test(node)
                    && home.pods.get(pod).getStatus().getConditions().isEmpty()) {
                setStatus(
                        node,
                        "status: {containerStatuses: [{containerID: c}], conditions: [{type: Ready, status: 'True'}]}");
            }
        }
    }
}
