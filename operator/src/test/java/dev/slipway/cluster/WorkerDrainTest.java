package dev.slipway.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.Names;
import dev.slipway.sim.Yaml;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WorkerDrainTest {
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void deletingTheClusterEndsABlockedDrainWithAnEventUnlessTheClusterIsOrphaned(boolean orphaned) {
        Site site =
                new Site().withWorkers("").apply("deletionProtection: false").settle();
        site.until(() -> site.planes.api().nodes.all().size() == 2).settle();
        String worker = Names.of(site.planes.api().nodes.all().get(0));
        site.planes
                .api()
                .pods
                .create(Yaml.read(
                        Pod.class,
                        "{metadata: {name: db, namespace: default}, spec: {nodeName: %s}}".formatted(worker)));
        site.planes.api().evictionRefusal = "a budget";
        site.world.machines.delete(worker);
        site.until(() -> site.world.verdict(worker).reason().equals("DrainBlocked"));

        // Keeps the Cluster at its last step for long enough that the worker has a pass meanwhile.
        site.world.etcd.clusters.edit("demo", "metadata: {finalizers: [slipway.dev/etcd, example.com/slow]}");
        site.world.clusters.edit("demo", "metadata: {annotations: {slipway.dev/orphan: '%s'}}".formatted(orphaned));
        site.world.clusters.delete("demo");
        site.world.run(Duration.ofMinutes(2));

        assertThat(site.world.cloud.running().stream()
                        .anyMatch(vm -> vm.machine().equals(worker)))
                .isEqualTo(orphaned);
        assertThat(site.world.warnings.contains("ForcedTermination: it was not drained: its Cluster is being deleted"))
                .isEqualTo(!orphaned);
    }
}
