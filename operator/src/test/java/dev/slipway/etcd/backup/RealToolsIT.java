package dev.slipway.etcd.backup;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.abort;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.slipway.api.S3Location;
import dev.slipway.etcd.client.EtcdClient;
import dev.slipway.etcd.client.GrpcEtcd;
import dev.slipway.sim.BackupSimulation;
import dev.slipway.sim.SnapshotFiles;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Backups of a real etcd, opened by the real age, and restored by the machines' script with the real etcdutl. */
class RealToolsIT {
    private static final long TARGET = 6_000_000_000_000L;

    @TempDir
    Path directory;

    private final List<Process> servers = new ArrayList<>();

    @AfterEach
    void stopServers() {
        servers.forEach(server -> server.destroyForcibly().onExit().join());
    }

    @Test
    void ageOpensTheKeysTheObjectsAndWithOpensslTheSnapshot() throws Exception {
        succeed("age-keygen", "-o", "key.txt");
        var sim = new BackupSimulation(
                "keyRecipients: [" + succeed("age-keygen", "-y", "key.txt").strip() + "]");
        sim.request("one");
        byte[] file = stored(sim, Archive.KEYS);
        Files.write(directory.resolve("keys.json.age"), file);
        assertThat(succeed("age", "-d", "-i", "key.txt", "keys.json.age"))
                .contains("main-etcd-ca")
                .isEqualTo(new String(SealedKeys.open(file, Files.readString(directory.resolve("key.txt"))), UTF_8));

        for (String name : List.of(Archive.PASSWORD, Archive.ENCRYPTED_SNAPSHOT)) {
            Files.write(directory.resolve(name), stored(sim, name));
        }
        succeed("bash", "-c", """
                age -d -i key.txt snapshot.password.age |
                  openssl enc -d -aes-256-ctr -pbkdf2 -pass stdin -in snapshot.db.enc -out snapshot.db
                """);
        assertThat(directory.resolve("snapshot.db")).hasBinaryContent(SnapshotFiles.of("c1"));

        sim.setClusterID("c1");
        sim.run(Duration.ofSeconds(12));
        var objects = new ObjectArchive(sim.bucket.open(new S3Location("backups", "main", null, null, null), null));
        Files.write(
                directory.resolve(ObjectArchive.FILE),
                objects.read(objects.manifest(objects.names().get(0))));
        assertThat(succeed("bash", "-c", "set -o pipefail; age -d -i key.txt objects.json.gz.age | gunzip"))
                .contains("\"kind\":\"EtcdCluster\"", "main-etcd-ca");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theScriptRestoresEveryKeyUnderANewIdAndALaterRevision(boolean encrypted) throws Exception {
        assumeTrue(!succeed("etcd", "--version").contains("Version: 3.4.16"), "this etcd cannot bump a revision");
        String old = startEtcd("old", freeUrl());
        succeed("etcdctl", "--endpoints", old, "put", "colour", "green");
        succeed("age-keygen", "-o", "key.txt");
        String recipient = succeed("age-keygen", "-y", "key.txt").strip();
        var sim = new BackupSimulation(encrypted ? "keyRecipients: [" + recipient + "]" : "");
        String oldId;
        try (EtcdClient client = new GrpcEtcd(old, null)) {
            oldId = client.status().clusterId();
            sim.source = new BackupSource(old, oldId, "3.5.16", 2, true, client::snapshot, List.of());
            sim.request("one");
        }
        assertThat(sim.status().failureMessage()).isNull();
        var archive = new Archive(sim.bucket.open(new S3Location("backups", "main", null, null, null), null));
        Manifest manifest = archive.manifest(archive.names().get(0));
        String password = encrypted
                ? BackupDownload.password(archive, manifest, Files.readString(directory.resolve("key.txt")))
                : "";
        byte[] snapshot = stored(sim, manifest.snapshotFile());
        assertThat(new String(snapshot, ISO_8859_1).contains("green")).isEqualTo(!encrypted);
        Files.write(directory.resolve("snapshot-SIGNATURE"), snapshot);
        String peer = freeUrl();

        Result tampered = restore(peer, password, "0".repeat(64));
        assertThat(tampered.output())
                .contains("not the one that the operator verified")
                .doesNotContain("SIGNATURE");
        assertThat(directory.resolve("new/member")).doesNotExist();

        Result restored = restore(peer, password, manifest.snapshot().sha256());
        assertThat(restored.status()).as(restored.output()).isZero();
        assertThat(restored.output()).doesNotContain("SIGNATURE");
        String url = startEtcd("new", peer);
        assertThat(succeed("etcdctl", "--endpoints", url, "get", "colour")).contains("green");
        assertThat(run("etcdctl", "--endpoints", url, "get", "colour", "--rev", "2")
                        .output())
                .contains("compacted");
        try (EtcdClient client = new GrpcEtcd(url, null)) {
            assertThat(client.status().revision()).isEqualTo(TARGET);
            assertThat(client.status().clusterId()).isNotEqualTo(oldId);
        }

        // As after a reboot, when the link has long expired.
        Files.delete(directory.resolve("snapshot-SIGNATURE"));
        assertThat(restore(peer, password, "").status()).isZero();
    }

    private static byte[] stored(BackupSimulation sim, String file) {
        return sim.bucket.objects.get("main/" + sim.status().lastBackupName() + "/" + file);
    }

    private Result restore(String peer, String password, String sha256) throws Exception {
        Path etc = Files.createDirectories(directory.resolve("etc/etcd"));
        String link = directory.resolve("snapshot-SIGNATURE").toUri().toString();
        Files.writeString(etc.resolve("restore.env"), """
                SNAPSHOT_LINK=%s
                SNAPSHOT_CA=
                SNAPSHOT_PASSWORD=%s
                SNAPSHOT_SHA256=%s
                SNAPSHOT_REVISION=%d
                """.formatted(
                        Base64.getEncoder().encodeToString(link.getBytes(UTF_8)), password, sha256, TARGET));
        Files.writeString(etc.resolve("etcd.env"), """
                ETCD_NAME=new
                ETCD_INITIAL_CLUSTER=new=%s
                ETCD_INITIAL_CLUSTER_TOKEN=fresh
                ETCD_INITIAL_ADVERTISE_PEER_URLS=%1$s
                """.formatted(peer));
        return run(
                "bash",
                "-euo",
                "pipefail",
                "-c",
                """
                ROOT=$PWD ETCD_DATA_DIR=/new ETCD_BIN=$(dirname "$(command -v etcd)")
                load() { source "$1"; }
                fail() { echo "$*"; exit 1; }
                retry() { "$@"; }
                use_proxy() { :; }
                source "$0"
                """,
                Path.of("src/main/resources/dev/slipway/etcd/machine/restore-snapshot.sh")
                        .toAbsolutePath()
                        .toString());
    }

    private String startEtcd(String name, String peer) throws Exception {
        String url = freeUrl();
        servers.add(new ProcessBuilder(
                        "etcd",
                        "--name=" + name,
                        "--data-dir=" + directory.resolve(name),
                        "--listen-client-urls=" + url,
                        "--advertise-client-urls=" + url,
                        "--listen-peer-urls=" + peer,
                        "--initial-advertise-peer-urls=" + peer,
                        "--initial-cluster=" + name + "=" + peer)
                .redirectErrorStream(true)
                .redirectOutput(directory.resolve(name + ".log").toFile())
                .start());
        await().atMost(Duration.ofMinutes(2))
                .until(() -> run("etcdctl", "--endpoints", url, "--dial-timeout=500ms", "get", "x")
                                .status()
                        == 0);
        return url;
    }

    private static String freeUrl() throws IOException {
        try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return "http://127.0.0.1:" + socket.getLocalPort();
        }
    }

    private record Result(int status, String output) {}

    private String succeed(String... command) throws InterruptedException, IOException {
        Result result = run(command);
        assertThat(result.status()).as(result.output()).isZero();
        return result.output();
    }

    private Result run(String... command) throws InterruptedException, IOException {
        Process process;
        try {
            process = new ProcessBuilder(command)
                    .directory(directory.toFile())
                    .redirectErrorStream(true)
                    .start();
        } catch (IOException e) {
            return abort(command[0] + " is not on PATH; ./dev test provides it");
        }
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        return new Result(process.waitFor(), output);
    }
}
