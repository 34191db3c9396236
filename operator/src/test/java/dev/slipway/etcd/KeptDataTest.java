package dev.slipway.etcd;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.Risk;
import dev.slipway.etcd.plan.Host;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What must outlive an EtcdCluster or an EtcdMember, and the Secrets that must not go before it. */
class KeptDataTest {
    private static final String CA = "main-etcd-ca";
    private static final String BACKUPS = "backup: {schedule: '0 0 * * *', s3: {bucket: backups}}";

    @ParameterizedTest
    @ValueSource(
            strings = {
                "deletionProtection: false",
                "deletionProtection: true",
                "deletionProtection: false, membership: Manual"
            })
    void cascadeOrphanLeavesEverythingForTheNextClusterOfThatName(String spec) {
        Scene scene = new Scene().apply(spec);
        if (spec.contains("Manual")) {
            scene.writeSeat("main-a", "");
        }
        scene.settle();
        List<String> voters = scene.voters();

        scene.deleteOrphaning(scene.api.clusters, "main");
        scene.until(() -> scene.api.clusters.all().isEmpty());
        scene.assertFrozenFor(Duration.ofMinutes(10));

        assertThat(scene.world.cluster.secrets.get(CA).getFinalizers()).isEmpty();
        assertThat(scene.api.services.all()).hasSize(1);
        scene.apply(spec).settle();
        assertThat(scene.voters()).isEqualTo(voters);
        assertThat(scene.world.cloud.vms).hasSameSizeAs(voters);
    }

    @Test
    void cascadeOrphanOnAMemberKeepsItsMachineEvenIfThatHadNoOwner() {
        Scene scene = Scene.ready("");
        String machine = scene.leader();
        String member = Host.seatOf(machine);
        scene.world.machines.edit(machine, "metadata: {ownerReferences: null}");
        scene.settle();

        scene.deleteOrphaning(scene.api.members, member);
        scene.assertFrozenFor(Duration.ofMinutes(5));
        assertThat(scene.api.members.get(member).isMarkedForDeletion()).isFalse();

        scene.api.members.delete(member);
        scene.until(() -> !scene.voters().contains(machine));
    }

    @Test
    void theKeysOutliveEveryClusterOfThatNameOnceThereHasBeenABackup() {
        Scene scene = Scene.ready("replicas: 1, deletionProtection: false, " + BACKUPS);
        scene.until(() -> !scene.api.bucket.backups().isEmpty());
        Map<String, String> keys = scene.world.cluster.secrets.get(CA).getData();

        destroy(scene.edit("spec: {backup: null}"));
        scene.apply("replicas: 1, deletionProtection: false").settle();
        destroy(scene);

        assertThat(scene.world.cluster.secrets.get(CA).getData()).isEqualTo(keys);
        assertThat(scene.world.cluster.secrets.get(CA).getFinalizers()).isEmpty();
    }

    @Test
    void aPrunedCaIsReportedAndHeldWhileTheClusterExists() {
        Scene scene = Scene.ready("replicas: 1");

        scene.world.cluster.secrets.delete(CA);
        scene.edit("spec: {deletionProtection: false}").world.run(Duration.ofSeconds(75));

        assertThat(scene.world.cluster.secrets.find(CA)).isPresent();
        assertThat(Risk.of(scene.cluster().getStatus().conditions()))
                .anyMatch(risk ->
                        risk.type().equals("SecretDeleted") && risk.message().contains(CA));
        assertThat(scene.world.warnings)
                .filteredOn(warning -> warning.startsWith("SecretDeleted"))
                .hasSize(1);
        destroy(scene);
        assertThat(scene.world.cluster.secrets.find(CA)).isEmpty();
    }

    @Test
    void orphaningWaitsUntilAPrunedCaHasBeenSaved() {
        Scene scene = Scene.ready("replicas: 1");
        scene.world.cluster.secrets.delete(CA);

        scene.edit("metadata: {annotations: {slipway.dev/orphan: 'true'}}")
                .api
                .clusters
                .delete("main");
        scene.world.run(Duration.ofMinutes(5));

        assertThat(scene.world.cluster.secrets.find(CA)).isPresent();
        assertThat(scene.verdict().message()).contains(CA, "finalizer");
        scene.world.cluster.secrets.edit(CA, "metadata: {finalizers: null}");
        scene.until(() -> scene.api.clusters.all().isEmpty());
    }

    @Test
    void aDeletedClusterThatIsProtectedIsStillRepaired() {
        Scene scene = Scene.ready("");
        String lost = scene.leader();
        scene.api.clusters.delete("main");
        scene.await("DeletionProtected");

        scene.kill(lost);

        scene.until(() -> scene.voters().size() == 3 && !scene.voters().contains(lost));
        scene.await("DeletionProtected");
    }

    private static void destroy(Scene scene) {
        scene.allowTermination();
        scene.api.clusters.delete("main");
        scene.until(() ->
                scene.api.clusters.all().isEmpty() && scene.api.members.all().isEmpty());
        scene.world.run(Duration.ofMinutes(1));
    }
}
