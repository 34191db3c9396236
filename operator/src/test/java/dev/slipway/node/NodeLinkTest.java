package dev.slipway.node;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.api.Machine;
import dev.slipway.api.Taint;
import dev.slipway.kube.Json;
import dev.slipway.kube.JsonPatch;
import dev.slipway.sim.Yaml;
import io.fabric8.kubernetes.api.model.Node;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class NodeLinkTest {
    private static final Node REGISTERED = Yaml.read(Node.class, """
            metadata: {name: n, uid: u, resourceVersion: '1', labels: {theirs: kept}}
            spec:
              taints: [{key: slipway.dev/unlinked, effect: NoSchedule}, {key: theirs, effect: NoExecute}]
            """);

    @Test
    void anySequenceOfEditsLeavesExactlyTheLastSpecAndWhatOthersPutThere() {
        Random random = new Random(7);
        Node node = REGISTERED;
        for (int edit = 0; edit < 200; edit++) {
            Map<String, String> wanted = new TreeMap<>();
            Stream.of("a", "example.com/b", "c")
                    .filter(key -> random.nextBoolean())
                    .forEach(key -> wanted.put(key, random.nextBoolean() ? "" : "v"));
            List<Taint> taints = wanted.entrySet().stream()
                    .map(each -> new Taint(each.getKey(), each.getValue(), Taint.Effect.NO_SCHEDULE))
                    .toList();
            Machine machine = Yaml.machine(
                    "m",
                    "nodeLabels: %s, nodeAnnotations: %s, taints: %s"
                            .formatted(Json.write(wanted), Json.write(wanted), Json.write(taints)));
            Node before = node;
            node = NodeLink.patch(node, machine, null)
                    .map(patch -> Yaml.patched(before, Node.class, patch))
                    .orElse(node);

            assertThat(NodeLink.patch(node, machine, null)).isEmpty();
            assertThat(node.getMetadata().getLabels())
                    .containsAllEntriesOf(wanted)
                    .containsEntry("theirs", "kept")
                    .hasSize(wanted.size() + 1);
            assertThat(node.getMetadata().getAnnotations())
                    .containsAllEntriesOf(wanted)
                    .hasSize(wanted.isEmpty() ? 2 : wanted.size() + 3);
            assertThat(node.getSpec().getTaints().stream()
                            .map(taint -> taint.getKey() + "=" + requireNonNullElse(taint.getValue(), "")))
                    .containsExactlyInAnyOrderElementsOf(Stream.concat(
                                    Stream.of("theirs="),
                                    wanted.entrySet().stream().map(Object::toString))
                            .toList());
        }
    }

    @Test
    void aPatchFromAStaleViewFailsRatherThanRemoveSomebodyElsesTaint() {
        JsonPatch patch =
                NodeLink.patch(REGISTERED, Yaml.machine("m", ""), null).orElseThrow();
        Node moved = REGISTERED
                .edit()
                .editSpec()
                .removeMatchingFromTaints(taint -> taint.getKey().startsWith("slipway"))
                .endSpec()
                .build();
        assertThatThrownBy(() -> Yaml.patched(moved, Node.class, patch)).hasMessageContaining("slipway.dev/unlinked");
    }
}
