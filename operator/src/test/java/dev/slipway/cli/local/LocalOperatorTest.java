package dev.slipway.cli.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.api.Machine;
import dev.slipway.cli.schema.CrdSchemas;
import dev.slipway.kube.local.LocalObjects;
import dev.slipway.sim.Yaml;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** No class exists, so the controllers call no cloud. */
class LocalOperatorTest {
    @Test
    void theControlPlanesScopeLeavesPoolsAndWorkersAloneAndClosingEndsIt() {
        LocalObjects objects = LocalObjects.inMemory(new CrdSchemas()::applyDefaults);
        ObjectNode pool = objects.put(object("MachineSet", "pool", "{template: {spec: {nodeClassName: c}}}"));
        ObjectNode worker = objects.put(object("Machine", "worker", "{nodeClassName: c}"));
        objects.put(object("Machine", "member", "{nodeClassName: c, role: Etcd}"));

        try (var unused = LocalOperator.start(objects, "test", new LocalFlags(), LocalOperator.Scope.CONTROL_PLANE)) {
            await().atMost(Duration.ofSeconds(60))
                    .until(() -> objects.list(Machine.class)
                            .get(0)
                            .getStatus()
                            .conditions()
                            .toString()
                            .contains("NodeClassNotFound"));
        }

        ObjectNode late = objects.put(object("Machine", "late", "{nodeClassName: c, role: Etcd}"));
        await().during(Duration.ofMillis(300))
                .untilAsserted(() -> assertThat(objects.list()).contains(pool, worker, late));
    }

    private static ObjectNode object(String kind, String name, String spec) {
        return Yaml.read(
                ObjectNode.class,
                "{apiVersion: slipway.dev/v1alpha1, kind: %s, metadata: {name: %s, namespace: default}, spec: %s}"
                        .formatted(kind, name, spec));
    }
}
