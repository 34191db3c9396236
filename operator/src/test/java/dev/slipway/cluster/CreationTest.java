package dev.slipway.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.EtcdCluster;
import dev.slipway.api.MachineSpec;
import dev.slipway.api.Names;
import dev.slipway.cluster.keys.ClusterKeys;
import dev.slipway.kube.SecretTexts;
import dev.slipway.pki.Certificates;
import dev.slipway.pki.Entropy;
import dev.slipway.sim.ControlPlanes;
import dev.slipway.sim.HandoffClients;
import dev.slipway.sim.MemoryCloud;
import dev.slipway.sim.Yaml;
import dev.slipway.target.ClusterInfo;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class CreationTest {
    @Test
    void buildsAControlPlaneThenItsWorkersAndFallsSilent() throws Exception {
        ClusterFixture fixture = new ClusterFixture()
                .withWorkers("")
                .apply("controlPlane: {certificateNames: [other.example]}")
                .settle();
        fixture.until(() -> fixture.planes.api().nodes.all().size() == 2).settle();

        assertThat(fixture.cluster().getStatus().readyReplicas()).isEqualTo(3);
        assertThat(fixture.machines(MachineSpec.Role.WORKER))
                .hasSize(2)
                .allMatch(worker -> worker.getStatus().kubernetesVersion().equals("1.33.4"));
        assertThat(fixture.sim.cluster.nodes.all()).isEmpty();
        MemoryCloud.Vm vm = fixture.vm(fixture.controlPlane().get(0));
        Map<String, String> files = fixture.sim.handoffClients.received(vm);
        assertThat(certificate(files.get("/etc/kubernetes/pki/apiserver.crt")).getSubjectAlternativeNames())
                .extracting(name -> name.get(1).toString())
                .contains(
                        "api.demo.example",
                        "other.example",
                        vm.address,
                        "10.96.0.1",
                        "kubernetes.default.svc.cluster.local");
        assertThat(certificate(files.get("/etc/kubernetes/pki/kubelet-client.crt"))
                        .getSubjectX500Principal()
                        .getName())
                .isEqualTo("CN=system:node:" + vm.machine() + ",O=system:nodes");
        assertThat(HandoffClients.userData(vm))
                .doesNotContain("PRIVATE KEY", fixture.secret("demo-pki").get("encryption.key"));

        fixture.sim.run(Duration.ofMinutes(1));
        fixture.sim.effects.log.clear();
        fixture.sim.run(Duration.ofMinutes(2));
        fixture.sim.restart();
        fixture.sim.run(Duration.ofMinutes(1));
        assertThat(fixture.sim.effects.log).noneMatch(write -> write.matches(".*(Cluster|Machine|Secret).*"));
    }

    @Test
    void aCrashAfterEveryStepGivesOneCluster() {
        ClusterFixture fixture = new ClusterFixture();
        Set<String> secrets = new HashSet<>();
        // A create that finds its Secret there already is no step, and a successor would die of it for ever.
        fixture.sim.effects.crashesAfter = what -> what.equals("create Secret")
                ? secrets.addAll(fixture.sim.cluster.secrets.all().stream()
                        .map(secret -> secret.getMetadata().getUid())
                        .toList())
                : what.matches("etcd .*|(create|delete|patch) (Cluster|Etcd.*|Machine)|patch Secret");

        fixture.apply("").settle();

        assertThat(fixture.sim.etcd.servers.groups).hasSize(1);
        assertThat(fixture.sim.cloud.vms)
                .hasSize(3)
                .extracting(vm -> fixture.sim.handoffClients.received(vm).get("/etc/kubernetes/pki/sa.key"))
                .containsOnly(fixture.secret("demo-pki").get("sa.key"));
    }

    @Test
    void theFirstManifestsAreAppliedOnceAndAMissingOneIsNamed() {
        ClusterFixture fixture =
                new ClusterFixture().apply("controlPlane: {replicas: 1}, initialManifests: [{configMapName: addons}]");
        assertThat(fixture.await("ManifestsRefused").message())
                .contains("spec.initialManifests[0]", "addons does not exist");

        fixture.sim.cluster.configMaps.create(Yaml.read(
                ConfigMap.class, "{metadata: {name: addons, namespace: default}, data: {b: second, a: first}}"));
        fixture.settle();
        List<String> applied = List.copyOf(fixture.planes.api().applied);
        fixture.sim.restart();
        fixture.sim.run(Duration.ofMinutes(1));

        assertThat(applied).containsSubsequence("first", "second");
        assertThat(fixture.planes.api().applied).isEqualTo(applied);
    }

    @Test
    void clusterInfoIsPublishedAndPutBack() {
        ClusterFixture fixture = ClusterFixture.ready("controlPlane: {replicas: 1}");
        var api = fixture.planes.api();
        Map<String, String> published =
                api.configMaps.find(ClusterInfo.CONFIG_MAP).orElseThrow().getData();
        assertThat(published).containsEntry("clusterDNS", "10.96.0.10").containsEntry("clusterDomain", "cluster.local");
        assertThat(published.get("kubeconfig")).contains(api.server).doesNotContain("client-key");

        api.delete(api.configMap(ClusterInfo.CONFIG_MAP).orElseThrow());
        fixture.sim.run(Duration.ofMinutes(2));
        assertThat(api.configMaps.find(ClusterInfo.CONFIG_MAP).orElseThrow().getData())
                .isEqualTo(published);

        String stored =
                "{kind: ConfigMap, metadata: {namespace: kube-public, name: cluster-info}, data: {kubeconfig: '%s'}}";
        // As after a restore of the snapshot of a cluster that had another endpoint.
        api.apply(stored.formatted(published.get("kubeconfig").strip().replace(api.server, "https://old:6443")));
        fixture.sim.run(Duration.ofMinutes(2));
        assertThat(api.configMap(ClusterInfo.CONFIG_MAP).orElseThrow().getData())
                .isEqualTo(published);

        api.apply(stored.formatted("written by hand"));
        fixture.sim.run(Duration.ofMinutes(2));
        assertThat(api.configMap(ClusterInfo.CONFIG_MAP).orElseThrow().getData())
                .containsEntry("kubeconfig", "written by hand")
                .containsEntry("clusterDNS", "10.96.0.10");
    }

    @Test
    void aClusterOfAnEarlierReleaseGetsSlipwaysOwnObjectsButNotTheUsersAgain() {
        ClusterFixture fixture = new ClusterFixture();
        fixture.sim.cluster.configMaps.create(
                Yaml.read(ConfigMap.class, "{metadata: {name: addons, namespace: default}, data: {a: first}}"));
        fixture.apply("controlPlane: {replicas: 1}, initialManifests: [{configMapName: addons}]")
                .settle();
        var api = fixture.planes.api();
        api.delete(api.configMap(ClusterInfo.CONFIG_MAP).orElseThrow());
        api.applied.clear();

        fixture.sim.restart();
        fixture.sim.run(Duration.ofSeconds(20));

        assertThat(api.applied).hasSize(2).doesNotContain("first");
        assertThat(api.applied.get(0)).contains("slipway:node-bootstrapper");
        assertThat(api.configMaps.find(ClusterInfo.CONFIG_MAP)).isPresent();
    }

    @Test
    void theKubeconfigIsRenewedAndPutBack() {
        ClusterFixture fixture = ClusterFixture.ready("controlPlane: {replicas: 1}, pki: {certificateLifetime: 30m}");
        String first = fixture.secret("demo-kubeconfig").get("value");
        try (var client = new KubernetesClientBuilder()
                .withConfig(Config.fromKubeconfig(first))
                .build()) {
            assertThat(client.getMasterUrl()).hasHost(ControlPlanes.ENDPOINT);
        }
        Instant expiry = Instant.parse(fixture.cluster().getStatus().kubeconfigExpiresAt());

        fixture.sim.pause(Duration.ofMinutes(21));
        fixture.settle();
        assertThat(fixture.secret("demo-kubeconfig").get("value")).isNotEqualTo(first);
        assertThat(Instant.parse(fixture.cluster().getStatus().kubeconfigExpiresAt()))
                .isAfter(expiry);

        fixture.sim.cluster.secrets.delete("demo-kubeconfig");
        fixture.until(() -> fixture.sim.cluster.secrets.find("demo-kubeconfig").isPresent())
                .settle();
    }

    @Test
    void theUsersOwnKeysAreUsedAndOutliveTheCluster() {
        ClusterFixture fixture = new ClusterFixture()
                .apply("controlPlane: {replicas: 1}, pki: {secretName: mine}, deletionProtection: false");
        assertThat(fixture.await("InvalidSpec").message()).contains("spec.pki.secretName: Secret mine does not exist");
        Map<String, String> keys = ClusterKeys.create("mine", fixture.sim.clock.instant(), Entropy.secure());
        fixture.sim.cluster.secrets.create(secret("mine", keys, "encryption.key", "short"));
        fixture.until(() -> fixture.readyState().message().contains("encryption.key must be 32 bytes"));
        assertThat(fixture.sim.cloud.vms).isEmpty();

        fixture.sim.cluster.secrets.delete("mine");
        fixture.sim.cluster.secrets.create(secret("mine", keys, "other", ""));
        fixture.settle();
        assertThat(fixture.sim.handoffClients.received(fixture.sim.cloud.vms.get(0)))
                .containsEntry("/etc/kubernetes/pki/ca.crt", keys.get("ca.crt"));

        fixture.sim.clusters.delete("demo");
        fixture.until(() -> fixture.sim.clusters.all().isEmpty());
        assertThat(fixture.sim.cluster.secrets.all())
                .extracting(Names::of)
                .contains("mine")
                .doesNotContain("demo-etcd-ca", "demo-kubeconfig");
    }

    @Test
    void somebodyElsesKubeconfigIsKeptAndHoldsUpNoServer() {
        ClusterFixture fixture = new ClusterFixture();
        fixture.sim.cluster.secrets.create(secret("demo-kubeconfig", Map.of(), "value", "theirs"));
        fixture.apply("controlPlane: {replicas: 1}")
                .until(() -> !fixture.planes.behindTheEndpoint().isEmpty());

        assertThat(fixture.await("InvalidSpec").message()).contains("Secret demo-kubeconfig: is not this Cluster's");
        assertThat(fixture.secret("demo-kubeconfig")).containsEntry("value", "theirs");
    }

    @Test
    void anEtcdClusterOfTheSameNameIsLeftAlone() {
        ClusterFixture fixture = new ClusterFixture();
        fixture.sim.etcd.clusters.create(
                Yaml.read(
                        EtcdCluster.class,
                        "{metadata: {name: demo, namespace: default, annotations: {slipway.dev/paused: 'true'}}, spec: {version: 3.5.16, template: {spec: {nodeClassName: general}}}}"));
        fixture.apply("deletionProtection: false").await("NameTaken");
        fixture.sim.clusters.delete("demo");
        fixture.until(() -> fixture.sim.clusters.all().isEmpty());

        assertThat(fixture.sim.etcd.clusters.get("demo").isMarkedForDeletion()).isFalse();
        assertThat(fixture.sim.etcd.clusters.get("demo").getSpec().controlPlane())
                .isNull();
    }

    private static Secret secret(String name, Map<String, String> texts, String key, String value) {
        Map<String, String> changed = new TreeMap<>(texts);
        changed.put(key, value);
        Secret secret = Yaml.read(Secret.class, "metadata: {name: %s, namespace: default}".formatted(name));
        secret.setData(SecretTexts.encode(changed));
        return secret;
    }

    private static X509Certificate certificate(String pem) {
        return Certificates.read(pem).orElseThrow();
    }
}
