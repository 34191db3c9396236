package dev.slipway.lab.e2e;

import static dev.slipway.lab.e2e.support.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.lab.e2e.support.Dev;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.TestSet;
import dev.slipway.lab.e2e.support.Yaml;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** For each edit, {@code slipway plan} is asked first, and then held to what the operator does. */
class PlanIT extends EndToEnd {
    @TempDir
    Path directory;

    private HasMetadata nodeClass;
    private TestSet set;

    @Test
    void theOperatorDoesWhatThePlanSaidAndStatusShowsIt() throws IOException {
        lab.awaitProcessorTime();
        nodeClass = lab.nodeClass("");
        set = lab.setIn("default")
                .create("{replicas: 4, rollout: {minReadyFor: 0s}, template: {spec: {nodeClassName: %s}}}"
                        .formatted(nodeClass.getMetadata().getName()))
                .awaitReady();

        JsonNode shrink = planAndApply("", "{replicas: 2, template: {spec: {nodeLabels: {a: b}}}}");
        assertThat(List.of(
                        shrink.path("remove").size(),
                        shrink.path("changeInPlace").size()))
                .containsExactly(2, 2);

        JsonNode roll = planAndApply("{sysctls: {net.core.somaxconn: '4096'}, tags: {team: new}}", "replicas: 3");
        assertThat(texts(roll.path("because")))
                .containsExactly("NodeClass/" + nodeClass.getMetadata().getName() + " spec.sysctls");
        assertThat(List.of(
                        roll.path("replace").size(),
                        roll.path("add").asInt(),
                        roll.path("waves").asInt()))
                .containsExactly(3, 1, 3);

        assertThat(Dev.run("slipway", "status"))
                .containsPattern("MachineSet/" + set.name() + " +Ready +3/3 ready")
                .containsPattern("└─ Machine/" + set.machineNames().get(2) + " +Ready +m7i.large");
    }

    private JsonNode planAndApply(String classEdit, String setEdit) throws IOException {
        Path classFile = write("class.json", lab.kube().resource(nodeClass).get(), classEdit);
        Path setFile = write("set.json", set.get(), setEdit);
        String output = Dev.run("slipway", "plan", "-f", directory.toString(), "-o", "json");
        JsonNode plan = Yaml.parse("changes: " + output.substring(output.indexOf("[ {")))
                .path("changes")
                .valueStream()
                .filter(change -> change.path("object").asText().equals("MachineSet/" + set.name()))
                .findFirst()
                .orElseThrow();
        Map<String, Long> before = generations();
        long launchedBefore = set.everLaunched();

        Dev.run(
                "kubectl",
                "apply",
                "--server-side",
                "--force-conflicts",
                "-f",
                classFile.toString(),
                "-f",
                setFile.toString());
        Set<String> going = new HashSet<>(texts(plan.path("replace")));
        going.addAll(texts(plan.path("remove")));
        eventually(() -> {
            TestSet.assertReason(set.get(), "MachinesReady");
            Map<String, Long> after = generations();
            assertThat(before.keySet().stream().filter(name -> !after.containsKey(name)))
                    .containsExactlyInAnyOrderElementsOf(
                            going.stream().filter(before::containsKey).toList());
            assertThat(after.keySet().stream()
                            .filter(name -> before.containsKey(name) && after.get(name) > before.get(name)))
                    .containsExactlyInAnyOrderElementsOf(texts(plan.path("changeInPlace")));
            assertThat(set.everLaunched() - launchedBefore)
                    .isEqualTo(plan.path("replace").size() + plan.path("add").asInt());
        });
        return plan;
    }

    private Path write(String file, HasMetadata live, String edit) throws IOException {
        ObjectNode manifest = lab.kube().getKubernetesSerialization().convertValue(live, ObjectNode.class);
        manifest.remove("status");
        manifest.withObject("/metadata").retain("name");
        Yaml.overlay(manifest.withObject("/spec"), Yaml.parse(edit));
        return Files.writeString(directory.resolve(file), manifest.toString());
    }

    private Map<String, Long> generations() {
        return set.machines().stream()
                .collect(Collectors.toMap(
                        machine -> machine.getMetadata().getName(),
                        machine -> machine.getMetadata().getGeneration()));
    }

    private static List<String> texts(JsonNode array) {
        return array.valueStream().map(JsonNode::asText).toList();
    }
}
