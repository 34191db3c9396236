package dev.slipway.cli.create;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.cli.manifest.ManifestReader;
import java.io.ByteArrayInputStream;
import java.util.List;
import org.junit.jupiter.api.Test;

class ClusterFilesTest {
    private static final String CLUSTER = """
            apiVersion: slipway.dev/v1alpha1
            kind: Cluster
            metadata: {name: prod}
            spec:
              kubernetesVersion: 1.34.3
              controlPlane: {template: {spec: {nodeClassName: plane}}, endpoint: {host: 10.0.0.1}}
              etcd: {version: 3.5.16}
            """;
    private static final String POOL = """
            apiVersion: slipway.dev/v1alpha1
            kind: MachineSet
            metadata: {name: workers}
            spec: {template: {spec: {nodeClassName: plane}}}
            """;
    private static final String WITH_PROFILE = nodeClass("plane", "aws: {instanceProfile: operator}");

    @Test
    void needsExactlyOneClusterWithAControlPlane() {
        assertThatThrownBy(() -> files(POOL)).hasMessageContaining("no Cluster with spec.controlPlane");
        assertThatThrownBy(() -> files(CLUSTER, CLUSTER.replace("prod", "test")))
                .hasMessageContaining("several Clusters with spec.controlPlane (prod, test)");
    }

    @Test
    void theLocalControllersGetNoPoolAndNothingOfAnotherNamespace() {
        ClusterFiles files = files(
                CLUSTER,
                POOL,
                WITH_PROFILE,
                environment("AWS_REGION"),
                "{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: prod}}");

        assertThat(files.check()).isEmpty();
        assertThat(files.forControlPlane())
                .map(json -> json.path("kind").asText())
                .containsExactly("Cluster", "NodeClass");
        assertThat(files.forOperator()).map(json -> json.path("kind").asText()).containsExactly("Secret");
        assertThat(files.namespaces()).containsExactly("default");
    }

    @Test
    void refusesAClassForWhichTheOperatorWouldHaveNoCredentials() {
        String plain = nodeClass("plane", "aws: {region: eu-west-1}");

        assertThat(errors(CLUSTER, plain)).singleElement().asString().contains("NodeClass/plane", "instanceProfile");
        assertThat(errors(CLUSTER, plain, environment("AWS_ACCESS_KEY_ID"))).isEmpty();
        assertThat(errors(CLUSTER, nodeClass("plane", "aws: {}, credentials: {secretName: keys}")))
                .isEmpty();
    }

    @Test
    void onlyTheControlPlanesIdentityCountsAndOnlyInItsOwnCloud() {
        String onGce = nodeClass("plane", "gce: {serviceAccount: {email: a@b.example}}");

        assertThat(errors(CLUSTER, WITH_PROFILE, nodeClass("workers", "aws: {}")))
                .isEmpty();
        assertThat(errors(CLUSTER, onGce, nodeClass("workers", "aws: {instanceProfile: nodes}")))
                .singleElement()
                .asString()
                .contains("NodeClass/workers", "AWS_ACCESS_KEY_ID");
        assertThat(errors(CLUSTER.replace("3.5.16", "3.5.16, backup: {s3: {bucket: backups}}"), onGce))
                .singleElement()
                .asString()
                .contains("spec.etcd.backup.s3.credentialsSecretName");
    }

    @Test
    void anAzureIdentityMustAlsoBeChosenInTheEnvironment() {
        String azure = nodeClass("plane", "azure: {managedIdentityIDs: [operator]}");

        assertThat(errors(CLUSTER, azure)).singleElement().asString().contains("AZURE_TOKEN_CREDENTIALS");
        assertThat(errors(CLUSTER, azure, environment("AZURE_TOKEN_CREDENTIALS")))
                .isEmpty();
    }

    @Test
    void refusesWhatWouldFailOnlyAfterTheLaunch() {
        assertThat(errors(
                        CLUSTER + "  initialManifests: [{configMapName: cni}]\n",
                        WITH_PROFILE,
                        POOL,
                        POOL,
                        "{apiVersion: kustomize.config.k8s.io/v1beta1, kind: Kustomization}"))
                .satisfiesExactly(
                        twice -> assertThat(twice).contains("MachineSet/workers", "given twice"),
                        kustomization -> assertThat(kustomization).contains("kubectl kustomize"),
                        missing -> assertThat(missing).contains("no ConfigMap default/cni"));
    }

    @Test
    void warnsOfWorkersThatNameNoCluster() {
        assertThat(new Summary(files(CLUSTER, POOL)).warning().orElseThrow())
                .contains("MachineSet workers", "clusterName: prod");
        assertThat(new Summary(files(CLUSTER, POOL.replace("plane", "plane, clusterName: prod"))).warning())
                .isEmpty();
    }

    private static String nodeClass(String name, String spec) {
        return "{apiVersion: slipway.dev/v1alpha1, kind: NodeClass, metadata: {name: %s}, spec: {%s}}"
                .formatted(name, spec);
    }

    private static String environment(String key) {
        return "{apiVersion: v1, kind: Secret, metadata: {name: slipway-env, namespace: slipway-system}, stringData: {"
                + key + ": x}}";
    }

    private static List<String> errors(String... documents) {
        return files(documents).check().stream().map(Object::toString).toList();
    }

    private static ClusterFiles files(String... documents) {
        ManifestReader reader = new ManifestReader(manifest -> true);
        reader.read(
                "all.yaml", new ByteArrayInputStream(("---\n" + String.join("\n---\n", documents)).getBytes(UTF_8)));
        assertThat(reader.diagnostics()).isEmpty();
        return ClusterFiles.of(reader.kept());
    }
}
