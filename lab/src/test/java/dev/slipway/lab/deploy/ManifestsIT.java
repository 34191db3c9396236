package dev.slipway.lab.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.slipway.cli.install.OperatorManifests;
import dev.slipway.lab.e2e.support.Dev;
import dev.slipway.lab.e2e.support.Runbook;
import dev.slipway.lab.e2e.support.RunningLab;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What real Helm and Kustomize make of deploy/. It needs no cluster. */
class ManifestsIT {
    @TempDir
    Path directory;

    @Test
    void theDocumentedOverlayGivesExactlyWhatTheDocumentedValuesDo() throws IOException {
        Dev.program(List.of("cp", "-RL", "deploy", directory.toString()));
        Path overlay = Files.createDirectory(directory.resolve("prod"));
        Files.writeString(overlay.resolve("kustomization.yaml"), documented("prod/kustomization.yaml"));

        Map<String, JsonNode> plain = objectsFrom(List.of("kustomize", "build", overlay.toString()));

        assertThat(plain.remove("Namespace /slipway-system")).isNotNull();
        assertThat(plain)
                .as("after a change to the chart run ./dev generate; list a new file in deploy/kustomization.yaml")
                .containsExactlyInAnyOrderEntriesOf(chart("slipway", "slipway-system"));
    }

    @Test
    void createInstallsExactlyWhatTheSelfManagedChartHas() throws IOException {
        var manifests = new OperatorManifests(
                "prod", List.of("b", "a"), "registry.example/slipway:0.1.0", List.of("--log-format=json"));
        Map<String, JsonNode> chart = chart(
                "slipway",
                "slipway-system",
                "--set=selfManaged=true,namespaces={a,b},serviceAccount.annotations=null,image.pullSecrets={pull}",
                "--set=extraArgs={--log-format=json}");
        List<ObjectNode> installed = manifests.objects(List.of("pull"), null);
        // Helm adds the first two when it installs, and the last only restarts the pods.
        for (ObjectNode object : installed) {
            object.withObject("/metadata/labels").remove("app.kubernetes.io/managed-by");
            assertThat(object.withObject("/metadata").remove("annotations")).hasSize(2);
            if (object.at("/metadata/labels").isEmpty()) {
                object.withObject("/metadata").remove("labels");
            }
            if (object.at("/spec/template/metadata") instanceof ObjectNode pod) {
                assertThat(pod.remove("annotations")).hasSize(1);
            }
        }

        assertThat(installed)
                .as("after a change to the chart, deploy/rbac or deploy/policy, run ./dev generate")
                .map(JsonNode.class::cast)
                .containsExactlyInAnyOrderElementsOf(chart.values());
        try (Stream<Path> crds = Files.list(RunningLab.ROOT.resolve("crds"))) {
            assertThat(OperatorManifests.crds())
                    .map(crd -> crd.at("/metadata/name").asText() + ".yaml")
                    .containsExactlyInAnyOrderElementsOf(
                            crds.map(file -> file.getFileName().toString()).toList());
        }
    }

    @Test
    void onTheHostNetworkMetricsAreOnLoopbackUntilSomethingIsToScrapeThem() throws IOException {
        String args = "/spec/template/spec/containers/0/args";
        Map<String, JsonNode> plain = chart("slipway", "ops", "--set=selfManaged=true");
        Map<String, JsonNode> scraped =
                chart("slipway", "ops", "--set=selfManaged=true,serviceMonitor.enabled=true,host.port=9999");

        assertThat(plain.get("DaemonSet ops/slipway").at(args).toString()).contains("--listen=127.0.0.1:10280");
        assertThat(plain.keySet()).noneMatch(key -> key.matches("(Service|Deployment|PodDisruptionBudget) .*"));
        assertThat(scraped.get("DaemonSet ops/slipway").at(args).toString()).contains("--listen=0.0.0.0:9999");
        assertThat(scraped).containsKeys("Service ops/slipway", "ServiceMonitor ops/slipway");
    }

    @Test
    void theValuesOfAReleaseFromBeforeSelfManagedStillWork() throws IOException {
        assertThat(chart("slipway", "ops", "--set=selfManaged=null,host=null")).isEqualTo(chart("slipway", "ops"));
        assertThat(chart("slipway", "ops", "--set=selfManaged=true,host=null"))
                .isEqualTo(chart("slipway", "ops", "--set=selfManaged=true"));
    }

    @Test
    void aSecondReleaseSharesNoObjectAndBindsOnlyItsOwnAccount() throws IOException {
        Map<String, JsonNode> second = chart("blue", "ops", "--set=namespaces={a,b},serviceMonitor.enabled=true");

        assertThat(second.keySet())
                .doesNotContainAnyElementsOf(chart("slipway", "slipway-system").keySet())
                .contains(
                        "RoleBinding a/blue-slipway", "RoleBinding b/blue-slipway", "ServiceMonitor ops/blue-slipway");
        assertThat(second.values().stream()
                        .flatMap(object -> object.path("subjects").valueStream())
                        .map(subject -> subject.path("namespace").asText() + "/"
                                + subject.path("name").asText()))
                .containsOnly("ops/blue-slipway", "/system:bootstrappers:slipway");
    }

    @Test
    void noRoleThatIsBoundClusterWideReachesSecrets() throws IOException {
        Map<String, JsonNode> objects = chart("slipway", "slipway-system");

        assertThat(objects.values().stream()
                        .filter(object -> object.path("kind").asText().equals("ClusterRoleBinding"))
                        .map(binding -> objects.get(
                                "ClusterRole /" + binding.at("/roleRef/name").asText()))
                        .filter(Objects::nonNull)
                        .flatMap(role -> role.path("rules").valueStream())
                        .filter(rule -> !rule.path("apiGroups").toString().equals("[\"slipway.dev\"]"))
                        .flatMap(rule -> rule.path("resources").valueStream().map(JsonNode::asText)))
                .contains("nodes")
                .doesNotContain("secrets", "*");
    }

    @Test
    void theChartBringsEveryCrdButOwnsNone() throws IOException {
        try (Stream<Path> crds = Files.list(RunningLab.ROOT.resolve("crds"))) {
            assertThat(chart("slipway", "ops", "--include-crds").keySet())
                    .filteredOn(key -> key.startsWith("CustomResourceDefinition"))
                    .hasSameSizeAs(crds.toList());
        }
        assertThat(chart("slipway", "ops").keySet())
                .noneMatch(key -> key.matches("(CustomResourceDefinition|Namespace) .*"));
    }

    @ParameterizedTest
    @CsvSource({
        "installation=Prod, /installation",
        "namespaces=null, namespaces",
        "namespaces={kube-system}, kube-system belongs to Kubernetes",
        "image.repository=, /image/repository",
        "replica=3, 'replica'' not allowed'"
    })
    void aBadValueIsRefusedByName(String value, String words) {
        assertThatThrownBy(() -> chart("slipway", "ops", "--set=" + value))
                .satisfies(refusal ->
                        assertThat(refusal.getMessage().split("Error: ", 2)[1]).contains(words));
    }

    private Map<String, JsonNode> chart(String release, String namespace, String... flags) throws IOException {
        Path values = Files.writeString(directory.resolve("values.yaml"), documented("values.yaml"));
        List<String> command = new ArrayList<>(List.of(
                "helm", "template", release, "deploy/helm/slipway", "--namespace=" + namespace, "--values=" + values));
        command.addAll(List.of(flags));
        return objectsFrom(command);
    }

    private Map<String, JsonNode> objectsFrom(List<String> command) throws IOException {
        Path output = directory.resolve("output.yaml");
        Dev.program(Stream.concat(Stream.of("sh", "-c", "\"$@\" >\"$0\"", output.toString()), command.stream())
                .toList());
        List<JsonNode> objects = new YAMLMapper()
                .readerFor(JsonNode.class)
                .<JsonNode>readValues(output.toFile())
                .readAll();
        return objects.stream()
                .filter(JsonNode::isObject)
                .collect(Collectors.toMap(
                        object -> "%s %s/%s"
                                .formatted(
                                        object.path("kind").asText(),
                                        object.at("/metadata/namespace").asText(),
                                        object.at("/metadata/name").asText()),
                        object -> object));
    }

    private String documented(String file) {
        return new Runbook("getting-started/install.md", directory).file(file);
    }
}
