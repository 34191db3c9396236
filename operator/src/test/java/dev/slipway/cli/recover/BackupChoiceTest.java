package dev.slipway.cli.recover;

import static org.assertj.core.api.Assertions.assertThat;

import com.exceptionfactory.jagged.x25519.X25519KeyPairGenerator;
import dev.slipway.etcd.backup.Archive;
import dev.slipway.etcd.backup.BackupSource;
import dev.slipway.etcd.backup.Manifest;
import dev.slipway.etcd.backup.ObjectManifest;
import dev.slipway.sim.BackupSimulation;
import io.fabric8.kubernetes.api.model.Secret;
import java.security.GeneralSecurityException;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class BackupChoiceTest {
    private BackupSimulation sim;
    private Archive archive;

    @BeforeEach
    void haveBackups() throws GeneralSecurityException {
        sim = new BackupSimulation("keyRecipients: ["
                + new X25519KeyPairGenerator().generateKeyPair().getPublic() + "]");
        archive = new Archive(
                sim.bucket.open(sim.clusters.get("main").getSpec().backup().s3(), null));
        sim.setClusterID("c1");
        backUp("c1", 500, true);
    }

    @Test
    void aSurvivorThatHasFallenBehindLosesToAnEarlierBackup() {
        backUp("c1", 400, false);
        assertThat(newest().revision()).isEqualTo(500);
        backUp("c1", 600, false);
        assertThat(newest().revision()).isEqualTo(600);
    }

    @Test
    void aClusterThatWasRestoredSinceWinsAndOneThatWasBuiltEmptyDoesNot() {
        backUp("c2", 3, true);
        assertThat(newest().lineage().clusterID()).isEqualTo("c1");
        backUp("c3", 9_000_000, true);
        assertThat(newest().lineage().clusterID()).isEqualTo("c3");
    }

    @Test
    void anEarlierClusterOfTheSameNameIsNeverChosen() {
        sim.setClusterID("c2");
        sim.run(Duration.ofSeconds(12));
        backUp("c2", 3, true);
        assertThat(newest().lineage().clusterID()).isEqualTo("c2");
    }

    @Test
    void aLaterClusterWithOtherKeysIsNeverChosen() {
        Secret ca = sim.cluster.secrets.get("main-etcd-ca");
        ObjectManifest objects = BackupChoice.objects(archive, null, null);
        sim.cluster.secrets.edit("main-etcd-ca", "data: {tls.key: b3RoZXI=}");
        backUp("c2", 9_000_000, true);
        assertThat(BackupChoice.newest(objects, archive, ca).orElseThrow().revision())
                .isEqualTo(500);
    }

    private void backUp(String clusterID, long revision, boolean quorum) {
        BackupSource source = BackupSimulation.source(clusterID, quorum);
        sim.source = new BackupSource(
                "url", clusterID, "3.5.16", revision, quorum, source.snapshot(), source.keySecretNames());
        sim.request(clusterID + revision);
    }

    private Manifest newest() {
        return BackupChoice.newest(
                        BackupChoice.objects(archive, null, null), archive, sim.cluster.secrets.get("main-etcd-ca"))
                .orElseThrow();
    }
}
