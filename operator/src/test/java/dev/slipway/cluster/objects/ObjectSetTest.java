package dev.slipway.cluster.objects;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.slipway.api.Key;
import dev.slipway.api.Names;
import dev.slipway.kube.local.LocalObjects;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ObjectSetTest {
    private static final Key PROD = new Key("default", "prod");

    private LocalObjects objects;
    private ObjectSource source;

    @BeforeEach
    void fill(@TempDir Path directory) throws IOException {
        objects = new LocalObjects(directory.resolve("objects"), unused -> {}, InstantSource.system());
        source = ObjectSource.of(objects::list, objects);
        put("NodeClass", "metal", """
                spec:
                  hosts: {selector: {matchLabels: {rack: "1"}}}
                  credentials: {secretName: ssh}
                  files: [{path: /a, contentFrom: {configMapKeyRef: {name: motd, key: a}}}]
                """);
        put("NodeClass", "other", "spec: {credentials: {secretName: others-keys}}");
        put("Host", "near", "{metadata: {labels: {rack: '1'}}, spec: {address: a}}");
        put("Host", "far", "spec: {address: b}");
        put("Cluster", "prod", "spec: {initialManifests: [{configMapName: cni}, {configMapName: absent}]}");
        put("Cluster", "edge", "spec: {kubeconfigSecretName: edges}");
        put("EtcdCluster", "prod", "spec: {controlPlane: {}, backup: {s3: {credentialsSecretName: bucket}}}");
        put("EtcdMember", "prod-0", "spec: {etcdClusterName: prod}");
        put("EtcdRestore", "monday", "spec: {etcdClusterName: prod}");
        put("Machine", "prod-0-a", """
                metadata:
                  annotations:
                    slipway.dev/parent: EtcdCluster/prod
                    slipway.dev/revision: r1
                    slipway.dev/launch: '{"connection": {"credentials": {"secretName": "former-ssh"}}}'
                spec: {role: Etcd, nodeClassName: metal}
                """);
        put("MachineSet", "pool", """
                metadata: {annotations: {slipway.dev/state: '{"good": "r2", "history": ["r3"]}'}}
                spec: {template: {spec: {nodeClassName: metal, clusterName: prod}}}
                """);
        put("MachineSet", "local", "spec: {template: {spec: {nodeClassName: other}}}");
        for (String name : List.of("ssh", "former-ssh", "older-ssh", "bucket", "edges", "others-keys", "unrelated")) {
            put("Secret", name, "{}");
        }
        for (String name : List.of("prod-etcd-ca", "prod-pki", "prod-etcd-client", "prod-kubeconfig", "gone-pki")) {
            put(
                    "Secret",
                    name,
                    "metadata: {annotations: {slipway.dev/parent: EtcdCluster/%s}}".formatted(name.substring(0, 4)));
        }
        put("Secret", "slipway-etcdcluster-prod-r1", "type: slipway.dev/revision");
        put("Secret", "slipway-machineset-pool-r2", "type: slipway.dev/revision");
        String revision = "{\"spec\": {\"credentials\": {\"secretName\": \"older-ssh\"}}}";
        put(
                "Secret",
                "slipway-machineset-pool-r3",
                "{type: slipway.dev/revision, data: {revision.json: %s}}"
                        .formatted(Base64.getEncoder().encodeToString(revision.getBytes(UTF_8))));
        put("Secret", "slipway-kept-abc", "type: slipway.dev/kept");
        put("Secret", "slipway-handoff-abc-1", "type: slipway.dev/handoff");
        for (String name : List.of("motd", "cni", "unrelated")) {
            put("ConfigMap", name, "{}");
        }
    }

    @Test
    void aClusterHasWhatItNamesAndNothingOfItsNeighbours() {
        assertThat(names(ObjectSet.ofCluster(source, PROD, false)))
                .containsExactly(
                        "ConfigMap/cni",
                        "ConfigMap/motd",
                        "Secret/bucket",
                        "Secret/former-ssh",
                        "Secret/older-ssh",
                        "Secret/prod-etcd-ca",
                        "Secret/prod-etcd-client",
                        "Secret/prod-kubeconfig",
                        "Secret/prod-pki",
                        "Secret/slipway-etcdcluster-prod-r1",
                        "Secret/slipway-machineset-pool-r2",
                        "Secret/slipway-machineset-pool-r3",
                        "Secret/ssh",
                        "NodeClass/metal",
                        "Host/near",
                        "Cluster/prod",
                        "EtcdCluster/prod",
                        "EtcdMember/prod-0",
                        "MachineSet/pool",
                        "Machine/prod-0-a",
                        "EtcdRestore/monday");
    }

    @Test
    void aSourceThatCannotListSecretsFindsTheSame() {
        ObjectSource byName =
                ObjectSource.of(kind -> ObjectSet.KINDS.contains(kind) ? objects.list(kind) : List.of(), objects);
        assertThat(names(ObjectSet.ofCluster(byName, PROD, false)))
                .isEqualTo(names(ObjectSet.ofCluster(source, PROD, false)));
    }

    @Test
    void workersThatNameNoClusterBelongToTheOneThatHoldsThem() {
        assertThat(names(ObjectSet.ofCluster(source, PROD, true)))
                .contains("MachineSet/local", "NodeClass/other", "Secret/others-keys");
    }

    @Test
    void aNamespaceAlsoHasTheSecretsThatOutliveTheirObjects() {
        assertThat(names(ObjectSet.ofNamespace(source, "default")))
                .contains("Secret/gone-pki", "Secret/slipway-kept-abc", "Secret/edges", "Host/far")
                .doesNotContain("Secret/unrelated", "ConfigMap/unrelated", "Secret/slipway-handoff-abc-1");
    }

    @Test
    void aDeletionWithCascadeOrphanBecomesTheAnnotation() throws IOException {
        String deleted =
                "{metadata: {uid: %s, deletionTimestamp: '2027-01-01T00:00:00Z', finalizers: [x/y]}, spec: {}}";
        put("EtcdCluster", "orphaned", deleted.formatted("u1"));
        put("Secret", "slipway-cascade-u1", "{}");
        put("EtcdCluster", "destroyed", deleted.formatted("u2"));
        put("Secret", "slipway-cascade-u2", "metadata: {ownerReferences: [{uid: u2}]}");

        assertThat(ObjectSet.ofNamespace(source, "default").objects())
                .filteredOn(object -> Names.isSet(object, Names.ORPHAN))
                .map(Names::of)
                .containsExactly("orphaned");
    }

    @Test
    void itIsWrittenAsAListAndReadBack() {
        ObjectSet set = ObjectSet.ofNamespace(source, "default");
        ObjectSet read = ObjectSet.parse(set.toJson()).orElseThrow();

        assertThat(names(read)).isEqualTo(names(set));
        assertThat(read.objects())
                .map(ObjectSet::specOf)
                .map(JsonNode::toString)
                .isEqualTo(set.objects().stream()
                        .map(ObjectSet::specOf)
                        .map(JsonNode::toString)
                        .toList());
        assertThat(ObjectSet.parse("{\"items\": [{\"kind\": \"Pod\", \"metadata\": {}}]}"))
                .isEmpty();
        assertThat(ObjectSet.parse("{}")).isEmpty();
    }

    /** References are found by the names of their fields, so one that is named otherwise would not move. */
    @Test
    void everyFieldThatMentionsASecretOrAConfigMapIsNamedAsAReference() throws IOException {
        Set<String> fields = new TreeSet<>();
        try (Stream<Path> files = Files.list(Path.of("../crds"))) {
            for (Path file :
                    files.filter(each -> each.toString().endsWith("ml")).toList()) {
                collect(new YAMLMapper().readTree(file.toFile()), fields);
            }
        }
        assertThat(fields)
                .filteredOn(field -> field.matches("(?i).*(secret|configmap).*"))
                .hasSizeGreaterThan(5)
                .allMatch(field -> field.matches("(s|\\w+S)ecretName|secretKeyRef|configMap(Name|KeyRef)"));
    }

    private static void collect(JsonNode schema, Set<String> fields) {
        schema.path("properties").fieldNames().forEachRemaining(fields::add);
        schema.forEach(child -> collect(child, fields));
    }

    private static List<String> names(ObjectSet set) {
        return set.objects().stream().map(ObjectSet::describe).toList();
    }

    private void put(String kind, String name, String yaml) throws IOException {
        ObjectNode object = new YAMLMapper().readValue(yaml, ObjectNode.class);
        object.put("apiVersion", kind.matches("Secret|ConfigMap") ? "v1" : "slipway.dev/v1alpha1")
                .put("kind", kind);
        object.withObjectProperty("metadata").put("namespace", "default").put("name", name);
        objects.put(object);
    }
}
