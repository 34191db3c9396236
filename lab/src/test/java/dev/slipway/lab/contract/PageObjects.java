package dev.slipway.lab.contract;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.cli.doctor.DoctorCommand;
import dev.slipway.cli.manifest.Manifest;
import dev.slipway.cli.manifest.ManifestReader;
import dev.slipway.kube.Json;
import dev.slipway.lab.e2e.support.Yaml;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import picocli.CommandLine;

/** The objects of a file or a directory that a page's commands wrote. */
record PageObjects(Path path, List<ObjectNode> all) {
    private static final String SECRET = "lab";

    static PageObjects read(Path path) {
        var reader = new ManifestReader(manifest -> true);
        reader.read(path, false);
        assertThat(reader.diagnostics()).isEmpty();
        var objects = new PageObjects(
                path,
                reader.kept().stream()
                        .map(Manifest::json)
                        .map(ObjectNode::deepCopy)
                        .collect(Collectors.toList()));
        for (JsonNode cluster : objects.of("Cluster")) {
            assertThat(objects.of("ConfigMap"))
                    .filteredOn(each -> each.at("/metadata/namespace").equals(cluster.at("/metadata/namespace")))
                    .map(each -> each.at("/metadata/name").asText())
                    .containsAll(cluster.findValuesAsText("configMapName"));
        }
        return objects;
    }

    List<ObjectNode> of(String kind) {
        return all.stream()
                .filter(object -> object.path("kind").asText().equals(kind))
                .toList();
    }

    /** Returns a key of the ConfigMap that holds the cloud controller manager's configuration, as a class mounts it. */
    String cloudConfig(JsonNode nodeClass) {
        JsonNode reference = nodeClass.at("/spec/files/0/contentFrom/configMapKeyRef");
        return of("ConfigMap").stream()
                .filter(each -> each.at("/metadata/name").equals(reference.path("name")))
                .findFirst()
                .orElseThrow()
                .at("/data/" + reference.path("key").asText())
                .asText();
    }

    /**
     * Requires that no check of doctor's fails, and returns its lines. The manifests use the process's own credentials,
     * which would lead to a real cloud, so this first gives every class and bucket a Secret.
     *
     * @param bucket what to change in the backups' location, to make it the lab's one bucket. Nothing turns backups off
     */
    JsonNode doctor(Map<String, String> keys, String bucket, String... flags) throws IOException {
        of("NodeClass").forEach(each -> each.withObject("/spec/credentials").put("secretName", SECRET));
        for (ObjectNode cluster : of("Cluster")) {
            ObjectNode changes = Yaml.parse(bucket);
            changes.forEach(location -> ((ObjectNode) location).put("credentialsSecretName", SECRET));
            Yaml.overlay(cluster.withObject("/spec/etcd/backup"), changes);
            if (changes.isEmpty()) {
                cluster.withObject("/spec/etcd").remove("backup");
            }
        }
        ObjectNode secret = Yaml.parse("{apiVersion: v1, kind: Secret}").set("stringData", Json.tree(keys));
        secret.putObject("metadata")
                .put("name", SECRET)
                .put(
                        "namespace",
                        of("NodeClass").get(0).at("/metadata/namespace").asText("default"));
        Path file = Files.writeString(
                path.resolveSibling("doctor.yaml"),
                all.stream().map(object -> "---\n" + object + "\n").collect(Collectors.joining()) + "---\n" + secret);

        List<String> arguments = new ArrayList<>(List.of("-f", file.toString(), "--cloud-only", "-o", "JSON"));
        arguments.addAll(List.of(flags));
        var out = new StringWriter();
        int exit = new CommandLine(new DoctorCommand())
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(out))
                .execute(arguments.toArray(String[]::new));
        JsonNode lines = Json.read(out.toString(), JsonNode.class).orElseThrow(() -> new AssertionError(out));
        assertThat(lines)
                .filteredOn(line -> line.path("result").asText().equals("Failed"))
                .isEmpty();
        assertThat(exit).isZero();
        return lines;
    }
}
