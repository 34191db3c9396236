package dev.slipway.etcd.backup;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.exceptionfactory.jagged.x25519.X25519KeyPairGenerator;
import dev.slipway.api.Risk;
import dev.slipway.api.S3Location;
import dev.slipway.api.SnapshotSource;
import dev.slipway.cloud.ObjectStore;
import dev.slipway.sim.BackupWorld;
import dev.slipway.sim.Snapshots;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** What backups do with default and mistaken settings, and which dangers they report. */
class BackupSafetyTest {
    private static final String CANARY = "a-canary-in-the-snapshot";
    private static final String MISTYPED = "age12nnd2fxt9gq66vl8rumlfsu7feddscxepscvhmf50ssj4gsejq9sxhhq2x";
    private static final Duration MOMENT = Duration.ofSeconds(2);

    private final String recipient;

    BackupSafetyTest() throws GeneralSecurityException {
        recipient = new X25519KeyPairGenerator().generateKeyPair().getPublic().toString();
    }

    private static BackupWorld withCanary(String backup, String... keySecrets) {
        var world = new BackupWorld(backup);
        world.source =
                new Source("url", "c1", "3.5.16", 7, true, out -> out.write(Snapshots.of(CANARY)), List.of(keySecrets));
        return world;
    }

    private static List<String> risks(BackupWorld world) {
        return world.report.risks().stream()
                .map(risk -> risk.type() + "/" + risk.reason())
                .toList();
    }

    private static void assertStoresNoCanary(BackupWorld world) {
        assertThat(world.bucket.objects.values()).noneMatch(file -> new String(file, ISO_8859_1).contains(CANARY));
    }

    @Test
    void aBucketWithNoScheduleGetsHourlyBackupsThatPruneOnlyEachOther() {
        var world = new BackupWorld("keep: 2");
        world.request("one");
        world.request("two");
        List<String> requested = world.bucket.backups();

        world.run(Duration.ofHours(4));
        assertThat(world.status().lastBackupTime()).isEqualTo("2026-03-02T16:00:00Z");
        assertThat(world.bucket.backups()).containsAll(requested).hasSize(4);
        assertThat(risks(world)).isEmpty();

        world.clusters.edit("main", "spec: {backup: {schedule: '0 * * * *'}}");
        world.run(Duration.ofHours(1));
        assertThat(world.bucket.backups()).hasSize(2);
    }

    @Test
    void aClusterWithNoRestorableBackupIsAtRisk() {
        var world = new BackupWorld("schedule: '0 * * * *'");
        world.bucket.denied.add("write");
        world.run(MOMENT);
        assertThat(risks(world)).containsExactlyInAnyOrder("BackupMissing/NoBackupTaken", "BackupFailing/BackupFailed");

        world.bucket.denied.clear();
        world.run(Duration.ofMinutes(1));
        assertThat(risks(world)).isEmpty();

        world.source = BackupWorld.source("c1", false);
        world.run(Duration.ofHours(3));
        assertThat(risks(world)).containsExactly("BackupMissing/BackupOverdue");

        world.clusters.edit("main", "spec: {backup: null}");
        world.run(MOMENT);
        assertThat(risks(world)).containsExactly("BackupMissing/BackupNotConfigured");
    }

    @Test
    void aControlPlanesBackupWithoutKeysIsARiskUntilRecipientsAreSet() {
        var world = new BackupWorld("");
        world.clusters.edit("main", "spec: {controlPlane: {certificateNames: [api]}}");
        world.request("one");
        assertThat(risks(world)).containsExactly("BackupKeysMissing/NoKeyRecipients");

        world.clusters.edit("main", "spec: {backup: {keyRecipients: [%s]}}".formatted(recipient));
        world.run(MOMENT);
        assertThat(world.status().keysIncluded()).isTrue();
        assertThat(risks(world)).isEmpty();
    }

    @Test
    void withRecipientsTheSnapshotIsEncryptedWhetherOrNotSlipwayHasTheCa() {
        for (BackupWorld world : List.of(
                withCanary("keyRecipients: [" + recipient + "]", "main-etcd-ca"),
                withCanary("keyRecipients: [" + recipient + "]", "deleted"),
                withCanary("keyRecipients: [" + recipient + "]"))) {
            world.request("one");
            assertThat(world.bucket.backups()).hasSize(1);
            assertStoresNoCanary(world);
        }
    }

    /** Pinned: with another derivation, no stored backup would open with its cluster's keys. */
    @Test
    void thePasswordIsDerivedFromTheCaKeyAndTheBackupsName() {
        var world = withCanary("keyRecipients: [" + recipient + "]", "main-etcd-ca");
        world.request("one");
        var archive = new Archive(world.bucket.open(new S3Location("backups", "main", null, null, null), null));
        Manifest manifest = archive.manifest(archive.names().get(0));
        assertThat(BackupKeys.password(manifest, world.cluster.secrets.all().stream()))
                .contains("736f81b473cb7e6e324e36089b7560dfbe8fed728f81e9d09588300fd811aa74");
    }

    @Test
    void theLongestClusterNameGivesABackupNameThatARestoreCanHold() {
        BackupName name = new Lineage("test", "default", "a".repeat(48), "c1").backupAt(Instant.EPOCH);
        assertThat(name.toString()).matches(SnapshotSource.BACKUP_NAME).hasSizeLessThanOrEqualTo(128);
        assertThat(BackupName.parse(name.toString())).contains(name);
    }

    @Test
    void theMemberThatSendsASnapshotIsReportedUntilItsStreamEnds() {
        var world = new BackupWorld("");
        List<Optional<String>> whileStreaming = new ArrayList<>();
        ObjectStore.Writing snapshot = out -> {
            whileStreaming.add(world.report.streamingFrom());
            out.write(Snapshots.of("c1"));
        };
        world.source = new Source("https://10.0.0.1:2379", "c1", "3.5.16", 7, true, snapshot, List.of());
        world.run(MOMENT);
        assertThat(whileStreaming).containsExactly(Optional.of("https://10.0.0.1:2379"));
        assertThat(world.report.streamingFrom()).isEmpty();
    }

    @Test
    void aMistypedRecipientIsARiskAndTheSnapshotIsStillTakenAndEncrypted() {
        var world = withCanary("keyRecipients: [" + MISTYPED + "]", "main-etcd-ca");
        world.request("one");
        assertThat(risks(world))
                .containsExactlyInAnyOrder("BackupMisconfigured/InvalidBackupSpec", "BackupKeysMissing/KeysNotStored");
        assertThat(world.report.risks()).extracting(Risk::message).anyMatch(text -> text.contains("keyRecipients[0]"));
        assertThat(world.bucket.backups()).hasSize(1);
        assertStoresNoCanary(world);
    }

    @Test
    void aMistypedRecipientDoesNotCostTheOthersTheirKeys() {
        var world = withCanary("keyRecipients: [%s, %s]".formatted(MISTYPED, recipient), "main-etcd-ca");
        world.request("one");
        assertThat(world.status().keysIncluded()).isTrue();
        assertThat(risks(world)).containsExactly("BackupMisconfigured/InvalidBackupSpec");
    }

    @Test
    void aSnapshotThatNoKeyCouldOpenFailsAloud() {
        var world = withCanary("keyRecipients: [" + MISTYPED + "]");
        world.request("one");
        assertThat(world.bucket.objects).isEmpty();
        assertThat(risks(world)).contains("BackupFailing/BackupFailed", "BackupMissing/NoBackupTaken");
    }

    @Test
    void backupsWithoutKeysNeverPruneTheLastOneThatHasThem() {
        var world = new BackupWorld("keep: 1, keyRecipients: [" + recipient + "]");
        world.request("one");
        world.request("two");
        String keyed = world.status().lastBackupName();
        world.clusters.edit("main", "spec: {backup: {keyRecipients: null}}");
        world.request("three");
        world.request("four");
        assertThat(world.bucket.backups()).containsExactly(keyed, world.status().lastBackupName());
        assertThat(world.bucket.objects.keySet())
                .allMatch(path -> world.bucket.backups().stream().anyMatch(path::contains));
    }

    @Test
    void plainHttpIsARiskUnlessSnapshotsAreEncrypted() {
        var world = new BackupWorld("");
        world.clusters.edit("main", "spec: {backup: {s3: {endpoint: 'http://minio.example'}}}");
        world.request("one");
        assertThat(world.bucket.backups()).hasSize(1);
        assertThat(risks(world)).containsExactly("BackupUnencrypted/PlainHTTP");

        world.clusters.edit("main", "spec: {backup: {keyRecipients: [%s]}}".formatted(recipient));
        world.run(MOMENT);
        assertThat(risks(world)).isEmpty();
    }
}
