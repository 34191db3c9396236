package dev.slipway.etcd.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.exceptionfactory.jagged.x25519.X25519KeyPairGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.primitives.Ints;
import dev.slipway.api.EtcdRestoreSpec;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineStatus;
import dev.slipway.api.Names;
import dev.slipway.api.Risk;
import dev.slipway.etcd.restore.plan.RestoreRecord;
import dev.slipway.kube.Json;
import dev.slipway.sim.BackupSimulation;
import dev.slipway.sim.Yaml;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ObjectBackupsTest {
    private static final Duration SOON = Duration.ofSeconds(12);

    private String identity;
    private String recipient;
    private BackupSimulation sim;
    private ObjectArchive archive;

    @BeforeEach
    void haveOneBackup() throws GeneralSecurityException {
        KeyPair key = new X25519KeyPairGenerator().generateKeyPair();
        identity = key.getPrivate().toString();
        recipient = key.getPublic().toString();
        sim = new BackupSimulation("keyRecipients: [" + recipient + "]");
        archive = new ObjectArchive(
                sim.bucket.open(sim.clusters.get("main").getSpec().backup().s3(), null));
        sim.setClusterID("c1");
        sim.run(SOON);
        assertThat(archive.names()).hasSize(1);
    }

    @Test
    void aChangeIsStoredSoonAndOnlyTheIdentityOpensIt() {
        addMachine("worker-1");
        assertThat(newest()).contains("\"worker-1\"", "dGhlIGtleQ==", "\"kind\":\"EtcdCluster\"");
        assertThat(sim.bucket.objects.values()).noneMatch(file -> new String(file, UTF_8).contains("worker-1"));
        assertThat(risks()).isEmpty();
    }

    @Test
    void settledObjectsCauseNoWritesEvenAfterARestart() {
        Machine machine = addMachine("worker-1");
        String backedUpAt = Names.annotation(sim.clusters.get("main"), ObjectBackups.BACKED_UP_AT);
        sim.bucket.denied.addAll(List.of("write", "delete"));
        machine.setStatus(Yaml.read(MachineStatus.class, "phase: Unhealthy"));
        sim.run(Duration.ofMinutes(11));
        sim.restart();
        sim.run(SOON);
        assertThat(risks()).isEmpty();
        assertThat(Names.annotation(sim.clusters.get("main"), ObjectBackups.BACKED_UP_AT))
                .isEqualTo(backedUpAt);
    }

    @Test
    void anEditOfASecretIsNoticedAlthoughNothingWatchesIt() {
        sim.cluster.secrets.edit("main-etcd-ca", "data: {tls.crt: bmV3}");
        sim.run(Duration.ofMinutes(6));
        assertThat(newest()).contains("bmV3");
    }

    @Test
    void aHeldOperatorWritesNothingUntilItIsReleased() {
        sim.held = true;
        addMachine("worker-1");
        assertThat(archive.names()).hasSize(1);
        sim.held = false;
        sim.run(SOON);
        assertThat(newest()).contains("worker-1");
    }

    @Test
    void aHalfRestoredClusterIsNotBackedUp() {
        var spec = Yaml.read(EtcdRestoreSpec.class, "{etcdClusterName: main, replacesClusterID: c1, snapshot: {}}");
        sim.annotate(Names.RESTORE, Json.write(new RestoreRecord("r", spec, RestoreRecord.Stage.SEEDING, null)));
        sim.setClusterID("c2");
        addMachine("main-new");
        assertThat(archive.names()).hasSize(1);

        sim.annotate(Names.RESTORE, Json.write(new RestoreRecord("r", spec, RestoreRecord.Stage.RESTORED, "c2")));
        sim.run(SOON);
        assertThat(archive.names()).hasSize(2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void objectsThatWereRolledBackAreNotWrittenOverNewerOnes(boolean hadBeenBackedUp) {
        String earlier = Names.annotation(sim.clusters.get("main"), ObjectBackups.BACKED_UP_AT);
        addMachine("worker-1");
        sim.otherObjects.clear();
        sim.annotate(ObjectBackups.BACKED_UP_AT, hadBeenBackedUp ? earlier : null);
        sim.restart();
        sim.run(Duration.ofMinutes(6));
        assertThat(newest()).contains("worker-1");
        assertThat(risks()).extracting(Risk::reason).containsExactly("ObjectsOutdated");

        sim.annotate(ObjectBackups.BACKED_UP_AT, risks().get(0).message().replaceFirst(".*=", ""));
        sim.run(SOON);
        assertThat(newest()).doesNotContain("worker-1");
        assertThat(risks()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"list", "read", "write"})
    void aFailureIsReportedLeavesNothingBehindAndEndsByItself(String verb) {
        sim.bucket.denied.add(verb);
        addMachine("worker-1");
        assertThat(risks()).singleElement().satisfies(risk -> {
            assertThat(risk.type()).isEqualTo("ObjectBackupFailing");
            assertThat(risk.message()).contains("cannot " + verb);
        });
        sim.bucket.denied.clear();
        assertThat(files()).hasSize(2);

        sim.run(Duration.ofMinutes(1));
        assertThat(newest()).contains("worker-1");
        assertThat(risks()).isEmpty();
    }

    @Test
    void aFileThatArrivesDamagedDoesNotCount() {
        sim.bucket.onTheWayIn = content -> Arrays.copyOf(content, content.length - 1);
        addMachine("worker-1");
        assertThat(files()).hasSize(2);
        assertThat(risks()).singleElement().extracting(Risk::message).asString().contains("is damaged");
    }

    @Test
    void objectsWithoutTheirKeysAreNotBackedUp() {
        sim.cluster.secrets.delete("main-etcd-ca");
        addMachine("worker-1");
        assertThat(newest()).contains("dGhlIGtleQ==");
        assertThat(risks()).singleElement().extracting(Risk::message).asString().contains("default/main-etcd-ca");
    }

    @Test
    void theNewestFiveAndTheLastOfThreeEarlierDaysStayWhateverSnapshotsArePruned() {
        sim.clusters.edit("main", "spec: {backup: {keep: 1}}");
        for (int day = 0; day < 5; day++) {
            sim.pause(Duration.ofDays(1));
            for (int change = 0; change < 7; change++) {
                addMachine("worker-" + day + "-" + change);
            }
        }
        assertThat(archive.names())
                .extracting(name -> name.time().toString().substring(8, 10))
                .containsExactly("04", "05", "06", "07", "07", "07", "07", "07");
        assertThat(files()).hasSize(16);
        assertThat(sim.bucket.backups()).hasSize(1);
        assertThat(new Archive(archive.store()).names()).hasSize(1);
    }

    @Test
    void aMistypedRecipientPrunesNothing() {
        sim.clusters.edit("main", "spec: {backup: {keyRecipients: [%s, age1typo]}}".formatted(recipient));
        IntStream.range(0, 7).forEach(index -> addMachine("worker-" + index));
        assertThat(archive.names()).hasSize(8);
    }

    @Test
    void withoutRecipientsNoObjectLeavesTheOperator() {
        sim.clusters.edit("main", "spec: {backup: {keyRecipients: null}}");
        addMachine("worker-1");
        assertThat(archive.names()).hasSize(1);
        assertThat(risks()).isEmpty();
    }

    @Test
    void aLargePoolRoundTrips() {
        IntStream.range(0, 5000).forEach(index -> {
            Machine machine = Yaml.machine("worker", "");
            machine.getMetadata().setName("worker-" + index + "-" + UUID.nameUUIDFromBytes(Ints.toByteArray(index)));
            sim.otherObjects.add(machine);
        });
        sim.run(SOON);
        assertThat(Json.read(newest(), JsonNode.class).orElseThrow().get("items"))
                .hasSize(5002);
    }

    private Machine addMachine(String name) {
        Machine machine = Yaml.machine(name, "");
        sim.otherObjects.add(machine);
        sim.run(SOON);
        return machine;
    }

    private String newest() {
        return new String(archive.open(archive.manifest(Collections.max(archive.names())), identity), UTF_8);
    }

    private List<String> files() {
        return archive.store().list(ObjectArchive.FOLDER);
    }

    private List<Risk> risks() {
        return sim.objectBackups.risks(sim.clusters.get("main"));
    }
}
