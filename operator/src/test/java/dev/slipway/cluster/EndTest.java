package dev.slipway.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.EtcdClusterStatus;
import dev.slipway.api.EtcdRestore;
import dev.slipway.api.MachineSpec;
import dev.slipway.api.Names;
import dev.slipway.api.Verdict;
import dev.slipway.kube.Json;
import dev.slipway.kube.SecretTexts;
import dev.slipway.pki.Entropy;
import dev.slipway.sim.Yaml;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Secret;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Disasters, and deletion. */
class EndTest {
    private static final List<String> KEYS = List.of("demo-pki", "demo-etcd-ca");

    @Test
    void aRestoreWaitsForTheOldKeysAndMakesNone() {
        Site site = Site.ready("etcd: {backup: {s3: {bucket: backups, prefix: demo}}}");
        site.world.etcd.clusters.edit("demo", "metadata: {annotations: {slipway.dev/backup-request: now}}");
        site.until(() -> etcd(site).backup() != null && etcd(site).backup().lastBackupName() != null);
        List<String> old = site.controlPlane();
        Secret keys = site.world.cluster.secrets.get("demo-pki");
        site.world.etcd.restores.create(Yaml.read(EtcdRestore.class, """
                metadata: {name: back, namespace: default}
                spec: {etcdClusterName: demo, replacesClusterID: '%s', snapshot: {backupName: %s}}
                """.formatted(
                        etcd(site).clusterID(), etcd(site).backup().lastBackupName())));
        old.forEach(site::kill);
        remove(site, "demo-pki");

        site.world.run(Duration.ofMinutes(3));
        assertThat(Verdict.of(site.world.etcd.restores.get("back").getStatus().conditions())
                        .orElseThrow()
                        .message())
                .contains("demo-pki is gone");
        assertThat(site.world.cluster.secrets.find("demo-pki")).isEmpty();
        assertThat(site.world.cloud.vms).hasSize(3);

        site.world.cluster.secrets.create(keys.edit()
                .withNewMetadata()
                .withNamespace("default")
                .withName("demo-pki")
                .endMetadata()
                .build());
        assertThat(site.settle().controlPlane()).doesNotContainAnyElementsOf(old);
        assertThat(site.world.cloud.running())
                .extracting(vm -> site.world.claimants.received(vm).get("/etc/kubernetes/pki/sa.key"))
                .containsOnly(SecretTexts.of(keys).get("sa.key"));
    }

    @Test
    void aFirstSnapshotGetsNoNewKeys() {
        Site site = new Site().apply("etcd: {initialSnapshot: {file: old.db, s3: {bucket: backups}}}");

        assertThat(site.await("InvalidSpec").message()).contains("does not exist");
        assertThat(site.world.cluster.secrets.all())
                .allMatch(secret -> secret.getData().isEmpty());
        assertThat(site.world.cloud.vms).isEmpty();
    }

    @Test
    void otherKeysReachNoMachineAndNoKubeconfig() {
        Site site = Site.ready("controlPlane: {replicas: 1}");
        Map<String, String> kubeconfig = site.secret("demo-kubeconfig");
        Map<String, String> other = ClusterKeys.create("demo", site.world.clock.instant(), Entropy.secure());

        site.world.cluster.secrets.edit("demo-pki", "data: " + Json.write(SecretTexts.encode(other)));
        site.world.restart();

        assertThat(site.await("InvalidSpec").message()).contains("demo-pki", "put those back");
        site.world.run(Duration.ofMinutes(2));
        assertThat(site.secret("demo-kubeconfig")).isEqualTo(kubeconfig);
        assertThat(site.world.cloud.vms).hasSize(1);
    }

    @Test
    void aProtectedClusterIsStillRepairedAndThenGoesWorkersFirst() {
        Site site = new Site().withWorkers("").apply("").settle();
        site.until(() -> site.planes.api().nodes.all().size() == 2).settle();
        site.world.clusters.delete("demo");
        site.await("DeletionProtected");
        site.kill(site.controlPlane().get(0));
        site.until(() -> site.world.cloud.vms.size() == 6
                && site.cluster().getStatus().readyReplicas() == 3
                && site.controlPlane().size() == 3);

        site.world.sets.edit("workers", "spec: {deletionProtection: true}");
        site.edit("deletionProtection: false").await("WorkersProtected");
        String worker = Names.of(site.planes.api().nodes.all().get(0));
        site.planes
                .api()
                .pods
                .create(Yaml.read(
                        Pod.class,
                        "{metadata: {name: dns, namespace: default}, spec: {nodeName: %s}}".formatted(worker)));
        site.planes.api().evictionRefusal = "a budget";
        site.world.machines.delete(worker);
        site.until(() -> site.world.verdict(worker).reason().equals("DrainBlocked"));

        site.world.sets.edit("workers", "spec: {deletionProtection: false}");
        site.world.effects.crashesAfter = what -> what.matches("(delete|patch) (Cluster|EtcdCluster|MachineSet)");
        site.until(() -> {
            if (site.machines(MachineSpec.Role.WORKER).findAny().isPresent()) {
                assertThat(site.planes.behindTheEndpoint()).hasSize(3);
            }
            return site.world.clusters.all().isEmpty();
        });

        assertThat(site.world.cloud.running()).isEmpty();
        assertThat(site.world.sets.all()).isEmpty();
        assertThat(site.world.cluster.secrets.all())
                .extracting(Names::of)
                .doesNotContainAnyElementsOf(KEYS)
                .doesNotContain("demo-kubeconfig");
    }

    @Test
    void anOrphanedClusterKeepsServingAndIsAdoptedOnRequest() {
        Site site = Site.ready("");
        site.servingAtLeast = 3;
        site.world.clusters.edit("demo", "metadata: {annotations: {slipway.dev/orphan: 'true'}}");
        site.world.clusters.delete("demo");
        site.until(() -> site.world.clusters.all().isEmpty());

        site.apply("kubernetesVersion: 1.32.0").await("UnclaimedInstances");
        site.world.clusters.edit("demo", "metadata: {annotations: {slipway.dev/adopt: 'true'}}");
        site.await("VersionRefused");
        site.world.run(Duration.ofMinutes(2));
        assertThat(site.world.cloud.vms).hasSize(3);
        site.edit("kubernetesVersion: 1.33.4").settle();

        assertThat(site.world.etcd.servers.groups).hasSize(1);
    }

    @Test
    void aLostEtcdClusterIsNotMadeAgainEmpty() {
        Site site = Site.ready("controlPlane: {replicas: 1}");
        site.kill(site.controlPlane().get(0));
        site.world.etcd.clusters.edit("demo", "metadata: {annotations: {slipway.dev/orphan: 'true'}}");
        site.world.etcd.clusters.delete("demo");

        site.await("ControlPlaneLost");
        site.world.cluster.secrets.delete("demo-etcd-client");
        site.world.clusters.edit("demo", "metadata: {annotations: {slipway.dev/adopt: 'true'}}");
        site.await("ClusterNotFound");
        assertThat(site.world.cloud.vms).hasSize(1);
    }

    private static EtcdClusterStatus etcd(Site site) {
        return site.world.etcd.clusters.get("demo").getStatus();
    }

    private static void remove(Site site, String secret) {
        site.world.cluster.secrets.edit(secret, "metadata: {finalizers: null}");
        site.world.cluster.secrets.delete(secret);
    }

    @Test
    void cascadeOrphanLeavesTheControlPlaneAndTheWorkers() {
        Site site =
                new Site().withWorkers("").apply("deletionProtection: false").settle();
        site.until(() -> site.planes.api().nodes.all().size() == 2).settle();
        site.servingAtLeast = 3;

        site.deleteOrphaning(site.world.clusters, "demo");
        site.until(() -> site.world.clusters.all().isEmpty());
        site.world.run(Duration.ofMinutes(15));
        site.apply("").settle();

        assertThat(site.world.cloud.running()).hasSize(5).isEqualTo(site.world.cloud.vms);
    }

    @Test
    void theKeysOutliveAClusterThatHadBackups() {
        Site site = Site.ready(
                "deletionProtection: false, controlPlane: {replicas: 1}, etcd: {backup: {s3: {bucket: backups}}}");

        site.world.clusters.delete("demo");
        site.until(() -> site.world.clusters.all().isEmpty());

        assertThat(site.world.cluster.secrets.all()).extracting(Names::of).containsAll(KEYS);
    }
}
