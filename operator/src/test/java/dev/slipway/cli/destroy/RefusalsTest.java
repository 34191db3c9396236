package dev.slipway.cli.destroy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.Cluster;
import dev.slipway.api.Key;
import dev.slipway.api.Names;
import dev.slipway.cluster.objects.ObjectSet;
import dev.slipway.sim.Yaml;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RefusalsTest {
    private static final String CLUSTER = "Cluster {name: demo, namespace: a} {}";
    private static final Key KEY = new Key("a", "demo");

    @Test
    void workersThatNameNoClusterAreItsOwnInEveryNamespace() {
        ObjectSet objects = objects(
                CLUSTER,
                "EtcdCluster {name: demo, namespace: a, annotations: {slipway.dev/parent: Cluster/demo}} {}",
                "MachineSet {name: named, namespace: a} {template: {spec: {clusterName: demo}}}",
                "MachineSet {name: unnamed, namespace: b} {template: {spec: {nodeClassName: c}}}",
                "Machine {name: lone, namespace: b} {nodeClassName: c}");

        assertThat(dependents(objects)).isEmpty();
        assertThat(Footprint.pools(KEY, objects)).map(Names::of).containsExactly("named", "unnamed");
        assertThat(Footprint.machines(KEY, objects)).hasSize(1);
    }

    @Test
    void whateverElseItManagesIsNamedOnce() {
        ObjectSet objects = objects(
                CLUSTER,
                "Cluster {name: demo, namespace: b} {}",
                "EtcdCluster {name: demo, namespace: b, annotations: {slipway.dev/parent: Cluster/demo}} {}",
                "MachineSet {name: theirs, namespace: b} {template: {spec: {clusterName: demo}}}",
                "EtcdCluster {name: events, namespace: a} {}",
                "Machine {name: events-0, namespace: a, annotations: {slipway.dev/parent: EtcdCluster/events}} {role: Etcd}",
                "Machine {name: external, namespace: a} {role: Etcd}",
                "MachineSet {name: lost, namespace: a} {template: {spec: {clusterName: gone}}}");

        assertThat(dependents(objects))
                .containsExactly("Cluster b/demo", "EtcdCluster a/events", "MachineSet a/lost", "Machine a/external");
        assertThat(Footprint.pools(KEY, objects)).isEmpty();
        assertThat(Footprint.machines(KEY, objects)).isEmpty();
    }

    private static List<String> dependents(ObjectSet objects) {
        return Refusals.dependents(objects.all(Cluster.class).get(0), objects, "")
                .map(refusal -> refusal.replaceFirst("it manages (.*?),.*", "$1"))
                .toList();
    }

    /** Each is a kind, its metadata and its spec. */
    private static ObjectSet objects(String... objects) {
        return new ObjectSet(Stream.of(objects)
                .map(text -> text.replaceFirst(
                                "(\\w+) (.*?\\}) \\{",
                                "{apiVersion: slipway.dev/v1alpha1, kind: $1, metadata: $2, spec: {")
                        + "}")
                .<HasMetadata>map(yaml -> Yaml.read(GenericKubernetesResource.class, yaml))
                .toList());
    }
}
