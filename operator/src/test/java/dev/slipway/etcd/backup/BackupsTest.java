package dev.slipway.etcd.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.exceptionfactory.jagged.x25519.X25519KeyPairGenerator;
import dev.slipway.api.S3Location;
import dev.slipway.cloud.ObjectStores;
import dev.slipway.kube.Snapshot;
import dev.slipway.sim.BackupWorld;
import dev.slipway.sim.Yaml;
import io.fabric8.kubernetes.api.model.Secret;
import java.io.OutputStream;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

class BackupsTest {
    /** Pinned: a new tag would disown every stored backup. */
    private static final String TAG = "sffa769n";

    private static final String HOURLY = "schedule: '0 * * * *'";
    private static final Duration MOMENT = Duration.ofSeconds(2);

    @Test
    void backsUpAtOnceThenOnScheduleAndKeepsTheNewest() {
        var world = new BackupWorld(HOURLY + ", keep: 2");
        world.run(MOMENT);
        assertThat(world.bucket.backups()).containsExactly("main-20260302T121000Z-" + TAG);
        assertThat(world.status().nextBackupTime()).isEqualTo("2026-03-02T13:00:00Z");

        world.run(Duration.ofHours(3));
        assertThat(world.bucket.backups())
                .containsExactly("main-20260302T140000Z-" + TAG, "main-20260302T150000Z-" + TAG);
        assertThat(world.bucket.objects).hasSize(4);
        assertThat(world.meters.get("slipway.etcd.backup.age").gauge().value()).isEqualTo(602);
    }

    @Test
    void aRestartRepeatsNothingAndMissedRunsCollapse() {
        var world = new BackupWorld(HOURLY);
        world.request("one");
        world.effects.log.clear();
        world.pause(Duration.ofMinutes(10));
        world.run(Duration.ofMinutes(10));
        assertThat(world.effects.log).isEmpty();

        world.clusters.edit("main", "status: null");
        world.pause(Duration.ofHours(5));
        world.run(Duration.ofMinutes(10));
        assertThat(world.bucket.backups()).hasSize(2);
    }

    @Test
    void eachRequestIsAnsweredOnceEvenWhenItsBackupIsPruned() {
        var world = new BackupWorld("schedule: '0 0 1 1 *', keep: 1");
        world.run(Duration.ofHours(2));
        world.request("one");
        assertThat(world.status().lastRequest()).isEqualTo("one");
        world.roll = "r1";
        world.run(MOMENT);
        List<String> afterRoll = world.bucket.backups();
        world.roll = null;
        world.pause(Duration.ofDays(1));
        world.run(Duration.ofMinutes(1));
        assertThat(world.bucket.backups()).hasSize(1).isEqualTo(afterRoll);
    }

    @Test
    void aBackupThatEndsDuringAPassIsNotTakenAgain() {
        var world = new BackupWorld(HOURLY);
        Deque<Runnable> lane = new ArrayDeque<>();
        Deque<Runnable> duringThePass = new ArrayDeque<>();
        InstantSource clock = () -> {
            Optional.ofNullable(duringThePass.poll()).ifPresent(Runnable::run);
            return world.clock.instant();
        };
        var backups = new Backups(
                new BackupSurroundings("test", world.bucket, world.cluster, lane::add, world, world.meters, clock),
                new Snapshot<>(world.clusters.all()),
                name -> false);
        Runnable pass = () -> backups.pass(world.clusters.get("main"), world.source, null);
        pass.run();
        lane.remove().run();
        pass.run();

        duringThePass.add(lane.remove());
        pass.run();

        assertThat(world.bucket.backups()).hasSize(1);
        assertThat(lane).isEmpty();
    }

    @Test
    void aRollWaitsForItsOwnBackupAndSaysWhy() {
        var world = new BackupWorld("");
        world.request("earlier");
        world.bucket.denied.add("write");
        world.roll = "r1";
        world.run(Duration.ofMinutes(1));
        assertThat(world.report.holdsRoll()).get().asString().contains("AccessDenied");
        assertThat(world.meters.get("slipway.etcd.backup.failures").counter().count())
                .isEqualTo(4);

        world.bucket.denied.clear();
        world.run(Duration.ofMinutes(1));
        assertThat(world.report.holdsRoll()).isEmpty();
        assertThat(world.status().failureMessage()).isNull();
        assertThat(world.bucket.backups()).hasSize(2);
    }

    @Test
    void aCrashAtAnyMomentLeavesAGoodBackupAndInTheEndNoLitter() {
        for (int moment = 0; ; moment++) {
            var world = new BackupWorld("keep: 1");
            world.request("one");
            world.effects.crashAt(moment);
            world.clusters.edit("main", "metadata: {annotations: {slipway.dev/backup-request: two}}");
            for (int second = 0; second < 5; second++) {
                world.run(Duration.ofSeconds(1));
                var archive = new Archive(world.bucket.open(new S3Location("backups", "main", null, null, null), null));
                assertThat(archive.names())
                        .isNotEmpty()
                        .allSatisfy(
                                name -> archive.readSnapshot(archive.manifest(name), OutputStream.nullOutputStream()));
            }
            if (world.effects.crashIsPending()) {
                assertThat(moment).isGreaterThan(8);
                return;
            }
            assertThat(world.status().lastRequest()).isEqualTo("two");
            world.request("three");
            assertThat(world.bucket.objects).as("crash at %d", moment).hasSize(2);
            assertThat(world.bucket.uploads).isEmpty();
        }
    }

    @Test
    void aBackupThatIsDamagedInStorageNeitherCountsNorPrunes() {
        var world = new BackupWorld("keep: 1");
        world.request("good");
        Set<String> good = Set.copyOf(world.bucket.objects.keySet());
        world.bucket.onTheWayIn = bytes -> {
            bytes[bytes.length / 2] ^= 1;
            return bytes;
        };
        world.request("bad");
        world.effects.log.clear();
        world.run(Duration.ofMinutes(30));
        assertThat(world.bucket.objects.keySet()).isEqualTo(good);
        assertThat(world.status().lastRequest()).isEqualTo("good");
        assertThat(world.status().failureMessage()).contains("is damaged");
        assertThat(world.effects.log).doesNotContain("status EtcdCluster");
    }

    @Test
    void prunesNeitherAnotherClustersNorItsPredecessorsNorWhatItCannotReadNorWhatARestoreNeeds() {
        var world = new BackupWorld("keep: 1");
        world.request("old cluster");
        world.source = BackupWorld.source("c2", true);
        world.request("newer format");
        world.bucket.objects.put(
                "main/" + world.status().lastBackupName() + "/manifest.json", "{\"format\": 3}".getBytes(UTF_8));
        world.request("in use");
        world.inUse.add(world.status().lastBackupName());
        world.bucket.objects.put("main/main-20200101T000000Z-abcdefgh/snapshot.db", new byte[1]);
        world.bucket.objects.put("main/notes.txt", new byte[1]);
        Set<String> others = Set.copyOf(world.bucket.objects.keySet());
        world.bucket.uploads.add("main/main-20200101T000000Z-abcdefgh/snapshot.db");

        world.request("a");
        world.request("b");
        assertThat(world.bucket.objects.keySet()).containsAll(others).hasSize(8 + 2);
        assertThat(world.bucket.uploads).hasSize(1);
    }

    @Test
    void aClockThatWentBackDoesNotPruneTheBackupJustTakenOrStopTheSchedule() {
        var world = new BackupWorld(HOURLY + ", keep: 1");
        world.run(MOMENT);
        world.pause(Duration.ofDays(-30));
        world.run(Duration.ofHours(2));
        assertThat(world.bucket.backups()).hasSize(2).contains(world.status().lastBackupName());
        assertThat(world.status().lastBackupTime()).isEqualTo("2026-01-31T14:00:00Z");
    }

    @Test
    void withoutQuorumOnlyARequestTakesASnapshotAndNothingIsPruned() {
        var world = new BackupWorld(HOURLY + ", keep: 1");
        world.run(MOMENT);
        world.source = BackupWorld.source("c1", false);
        world.run(Duration.ofHours(3));
        assertThat(world.bucket.backups()).hasSize(1);
        world.request("last words");
        assertThat(world.bucket.backups()).hasSize(2);

        world.source = new Source("url", "c1", "3.5.16", 6, false, world.source.snapshot(), List.of());
        world.request("stale words");
        assertThat(world.status().failureMessage()).contains("has newer data");

        world.source = null;
        world.request("too late");
        assertThat(world.status().failureMessage()).contains("no member can give");
    }

    @Test
    void storesTheKeysSoThatOnlyTheirHolderOpensThem() throws GeneralSecurityException {
        KeyPair holder = new X25519KeyPairGenerator().generateKeyPair();
        KeyPair stranger = new X25519KeyPairGenerator().generateKeyPair();
        var world = new BackupWorld("keyRecipients: [" + holder.getPublic() + "]");
        world.request("one");
        assertThat(world.status().keysIncluded()).isTrue();
        assertThat(world.bucket.objects.values()).noneMatch(file -> new String(file, UTF_8).contains("dGhlIGtleQ"));

        byte[] file = world.bucket.objects.get("main/" + world.status().lastBackupName() + "/keys.json.age");
        assertThat(new String(SealedKeys.open(file, "# made today\r\n" + holder.getPrivate() + "\r\n"), UTF_8))
                .contains("main-etcd-ca", "dGhlIGtleQ==")
                .doesNotContain("ownerReferences", "uid");
        assertThatThrownBy(() -> SealedKeys.open(file, stranger.getPrivate().toString()))
                .hasMessageContaining("does not open");
    }

    @Test
    void badInputIsNamedAndCostsNoData() {
        var world = new BackupWorld("schedule: hourly, keep: 1, keyRecipients: [age1typo]");
        world.run(MOMENT);
        assertThat(world.status().failureMessage()).contains("spec.backup.keyRecipients[0]");
        world.request("one");
        world.request("two");
        assertThat(world.status().failureMessage())
                .contains("spec.backup.schedule", "spec.backup.keyRecipients[0]", "none was pruned");
        assertThat(world.bucket.backups()).hasSize(2);
    }

    @Test
    void readsItsCredentialsAnewAndNeverQuotesThem() {
        var world = new BackupWorld(HOURLY);
        world.clusters.edit("main", "spec: {backup: {s3: {credentialsSecretName: s3}}}");
        world.run(MOMENT);
        assertThat(world.status().failureMessage())
                .startsWith("spec.backup.s3.credentialsSecretName: there is no Secret default/s3");

        // The key ID is "id" and a line break; the secret key has one inside.
        world.cluster.secrets.create(Yaml.read(Secret.class, """
                metadata: {name: s3, namespace: default}
                data: {AWS_ACCESS_KEY_ID: aWQK, AWS_SECRET_ACCESS_KEY: aHVzaApodXNo}
                """));
        world.run(Duration.ofMinutes(1));
        assertThat(world.status().failureMessage()).contains("one line").doesNotContain("hush");

        world.cluster.secrets.edit("s3", "data: {AWS_SECRET_ACCESS_KEY: aHVzaA==}");
        world.run(Duration.ofMinutes(5));
        assertThat(world.bucket.lastCredentials).isEqualTo(new ObjectStores.Credentials("id", "hush", null, null));
        assertThat(world.status().failureMessage()).isNull();
    }

    @Test
    void doesNothingWhilePaused() {
        var world = new BackupWorld(HOURLY);
        world.clusters.edit("main", "metadata: {annotations: {slipway.dev/paused: ''}}");
        world.run(Duration.ofHours(2));
        assertThat(world.bucket.objects).isEmpty();
    }

    @Test
    void goesToBlobStorageWithTheWholeSecret() {
        var world = new BackupWorld(HOURLY);
        world.clusters.edit(
                "main",
                "spec: {backup: {s3: null, azureBlob: {account: acme, container: etcd, credentialsSecretName: blob}}}");
        world.request("one");
        assertThat(world.status().failureMessage())
                .startsWith("spec.backup.azureBlob.credentialsSecretName: there is no Secret default/blob");

        world.cluster.secrets.create(Yaml.read(
                Secret.class, "{metadata: {name: blob, namespace: default}, data: {AZURE_STORAGE_KEY: aHVzaA==}}"));
        world.run(Duration.ofMinutes(5));
        assertThat(world.bucket.lastSecret.get("AZURE_STORAGE_KEY")).contains("hush");
        assertThat(world.bucket.backups()).contains(world.status().lastBackupName());
    }
}
