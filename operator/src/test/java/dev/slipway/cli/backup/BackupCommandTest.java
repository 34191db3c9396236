package dev.slipway.cli.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.exceptionfactory.jagged.x25519.X25519KeyPairGenerator;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.api.BlobLocation;
import dev.slipway.api.GcsLocation;
import dev.slipway.api.S3Location;
import dev.slipway.etcd.backup.BackupSource;
import dev.slipway.kube.Json;
import dev.slipway.sim.BackupSimulation;
import dev.slipway.sim.SnapshotFiles;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

class BackupCommandTest {
    private static final String URL = "s3://backups/main";

    @TempDir
    Path directory;

    private BackupSimulation sim;
    private String identity;
    private String newest;

    @BeforeEach
    void haveTwoBackups() throws GeneralSecurityException, IOException {
        KeyPair key = new X25519KeyPairGenerator().generateKeyPair();
        identity = Files.writeString(directory.resolve("key.txt"), key.getPrivate() + "\n")
                .toString();
        sim = new BackupSimulation("keyRecipients: [" + key.getPublic() + "]");
        sim.request("one");
        sim.request("two");
        newest = sim.status().lastBackupName();
    }

    private String run(int status, String... arguments) {
        var output = new StringWriter();
        int actual = new CommandLine(new BackupCommand(location -> location instanceof BlobLocation blob
                        ? sim.bucket.open(blob, null)
                        : location instanceof GcsLocation gcs
                                ? sim.bucket.open(gcs, null)
                                : sim.bucket.open((S3Location) location, null)))
                .setOut(new PrintWriter(output, true))
                .setErr(new PrintWriter(output, true))
                .execute(arguments);
        assertThat(actual).as(output.toString()).isEqualTo(status);
        return output.toString();
    }

    @Test
    void listsOldestFirstAndSurvivesADamagedManifest() {
        String oldest = sim.bucket.backups().get(0);
        sim.bucket.objects.put("main/" + oldest + "/manifest.json", "{\"format\": 1}".getBytes(UTF_8));
        assertThat(run(0, "list", URL).lines())
                .satisfiesExactly(
                        header -> assertThat(header).startsWith("NAME"),
                        row -> assertThat(row).startsWith(oldest).contains("UNREADABLE"),
                        row -> assertThat(row).startsWith(newest).contains(" c1 ", "3.5.16", "yes", "default/main"));
        assertThat(run(0, "list", URL, "--names").lines()).containsExactly(oldest, newest);
        assertThat(run(0, "list", "gs://backups/main", "--names").lines()).containsExactly(oldest, newest);
        assertThat(run(0, "list", "az://acme/backups/main", "--names").lines()).containsExactly(oldest, newest);
    }

    @Test
    void theBackupsOfObjectsAreListedVerifiedAndFetched() throws IOException {
        sim.setClusterID("c1");
        sim.run(Duration.ofSeconds(12));
        List<String> rows = run(0, "list", URL).lines().toList();
        String objects = rows.get(rows.size() - 1).split(" ", -1)[0];
        assertThat(rows.get(rows.size() - 1)).startsWith("objects/main-").contains("another", "default/main");
        assertThat(rows).filteredOn(row -> row.contains(" c1 ")).hasSize(2);
        assertThat(run(0, "list", URL, "--names").lines()).hasSize(2);
        assertThat(run(0, "verify", URL, "--identity", identity)).contains(objects + ": ok; its 2 objects open");

        Path output = directory.resolve("out");
        run(0, "fetch", URL, objects, "-o", output.toString(), "--identity", identity);
        assertThat(output.resolve("objects.json")).content().contains("dGhlIGtleQ==");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(output.resolve("objects.json"))))
                .isEqualTo("rw-------");

        sim.bucket.objects.get("main/" + objects + "/objects.json.gz.age")[99] ^= 1;
        assertThat(run(1, "verify", URL)).contains(newest + ": ok", objects + ": FAILED");
        assertThat(run(1, "verify", URL, objects)).hasLineCount(1);
        assertThat(run(0, "verify", URL, newest)).hasLineCount(1);
    }

    @Test
    void fetchesPrivateFilesAndOverwritesNone() throws IOException {
        Path output = directory.resolve("out");
        run(0, "fetch", URL, "--output", output.toString(), "--identity", identity);
        assertThat(output.resolve("snapshot.db")).hasBinaryContent(SnapshotFiles.of("c1"));
        assertThat(output.resolve("keys.json")).content().contains("dGhlIGtleQ==");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(output.resolve("keys.json"))))
                .isEqualTo("rw-------");
        assertThat(run(1, "fetch", URL, newest, "-o", output.toString())).contains("exists");
    }

    @Test
    void damageFailsVerifyAndLeavesNoFile() {
        assertThat(run(0, "verify", URL, "--identity", identity)).contains(newest + ": ok; its keys open");
        sim.bucket.objects.get("main/" + newest + "/snapshot.db.enc")[9000] ^= 1;
        assertThat(run(1, "verify", URL, "--all").lines())
                .satisfiesExactly(
                        good -> assertThat(good).contains(": ok"),
                        bad -> assertThat(bad).contains("FAILED", "is damaged"));
        run(1, "fetch", URL, "-o", directory.resolve("out").toString());
        assertThat(directory.resolve("out")).isEmptyDirectory();
    }

    @Test
    void anotherWholeSnapshotDoesNotPass() {
        sim = new BackupSimulation("");
        sim.request("one");
        sim.bucket.objects.put("main/" + sim.status().lastBackupName() + "/snapshot.db", SnapshotFiles.of("other"));
        assertThat(run(1, "verify", URL)).contains("not the snapshot that its manifest describes");
    }

    @Test
    void withoutAnIdentityTheSnapshotStaysEncrypted() {
        Path output = directory.resolve("out");
        assertThat(run(0, "fetch", URL, "--output", output.toString())).contains("still encrypted");
        assertThat(output.toFile().list())
                .containsExactlyInAnyOrder(
                        "snapshot.db.enc", "snapshot.password.age", "keys.json.age", "manifest.json");
    }

    @Test
    void aBackupWithKeysAndAPlainSnapshotAsEarlierReleasesWroteStillOpens() {
        String folder = "main/" + newest + "/";
        ObjectNode manifest = Json.read(
                        new String(sim.bucket.objects.get(folder + "manifest.json"), UTF_8), ObjectNode.class)
                .orElseThrow()
                .put("format", 1)
                .retain("format", "lineage", "takenAt", "etcdVersion", "revision", "quorum", "snapshot", "keys");
        sim.bucket.objects.keySet().removeIf(path -> path.startsWith(folder + "snapshot"));
        sim.bucket.objects.put(folder + "snapshot.db", SnapshotFiles.of("c1"));
        sim.bucket.objects.put(folder + "manifest.json", manifest.toString().getBytes(UTF_8));

        assertThat(run(0, "verify", URL, "--identity", identity)).contains("its keys open", "is not encrypted");
        Path output = directory.resolve("out");
        run(0, "fetch", URL, "--output", output.toString(), "--identity", identity);
        assertThat(output.resolve("snapshot.db")).hasBinaryContent(SnapshotFiles.of("c1"));
        assertThat(output.resolve("keys.json")).content().contains("dGhlIGtleQ==");
    }

    @Test
    void verifySaysThatARecipientWasMistyped() {
        sim = new BackupSimulation("keyRecipients: [age1typo]");
        sim.request("one");
        assertThat(run(0, "verify", URL)).contains("holds no keys", "only with the cluster's etcd CA", "is mistyped");
        assertThat(run(1, "verify", URL, "--identity", identity))
                .contains("keyRecipients[0]: is mistyped")
                .doesNotContain("empty");
    }

    @Test
    void anExternalEtcdsSnapshotOpensWithTheIdentityAlone() {
        sim.source = new BackupSource("url", "c1", "3.5.16", 7, true, sim.source.snapshot(), List.of());
        sim.request("three");
        assertThat(run(0, "verify", URL, "--identity", identity)).contains("holds no keys", "its snapshot decrypts");
    }

    @Test
    void doesNotGuessBetweenClusters() {
        sim.source = BackupSimulation.source("c2", true);
        sim.request("three");
        assertThat(run(1, "verify", URL)).contains("more than one cluster");
    }

    @Test
    void explainsMistakes() {
        assertThat(run(2, "list", "backups")).contains("s3://BUCKET/PREFIX");
        assertThat(run(1, "list", "s3://backups")).contains("check the prefix");
        assertThat(run(1, "verify", URL, "latest")).contains("is no backup's name");
        assertThat(run(2, "verify", URL, "--identity", "AGE-SECRET-KEY-1OOPS")).doesNotContain("OOPS");
        sim.bucket.denied.add("list");
        assertThat(run(1, "list", URL)).contains("AccessDenied");
    }
}
