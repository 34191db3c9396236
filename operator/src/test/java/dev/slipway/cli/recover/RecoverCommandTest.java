package dev.slipway.cli.recover;

import static org.assertj.core.api.Assertions.assertThat;

import com.exceptionfactory.jagged.x25519.X25519KeyPairGenerator;
import com.google.common.collect.ObjectArrays;
import dev.slipway.api.Cluster;
import dev.slipway.api.NodeClass;
import dev.slipway.api.S3Location;
import dev.slipway.sim.BackupSimulation;
import dev.slipway.sim.Yaml;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

/** What the command refuses before it reaches for a cloud or a cluster. */
class RecoverCommandTest {
    @TempDir
    Path directory;

    private BackupSimulation sim;

    @BeforeEach
    void haveABackup() throws GeneralSecurityException, IOException {
        KeyPair key = new X25519KeyPairGenerator().generateKeyPair();
        Files.writeString(directory.resolve("key.txt"), key.getPrivate() + "\n");
        Files.writeString(directory.resolve("new.kubeconfig"), """
                ---
                {apiVersion: v1, kind: Config, current-context: c, contexts: [{name: c, context: {cluster: c}}],
                 clusters: [{name: c, cluster: {server: "https://never-reached.invalid"}}]}
                """);
        sim = new BackupSimulation("keyRecipients: [" + key.getPublic() + "]");
        sim.clusters.edit("main", "spec: {template: {spec: {nodeClassName: general}}}");
        sim.otherObjects.add(Yaml.read(NodeClass.class, Yaml.CLASS));
        sim.otherObjects.add(Yaml.read(Cluster.class, "{metadata: {name: main, namespace: default}, spec: {}}"));
        sim.selfManaged = true;
        sim.setClusterID("c1");
        sim.run(Duration.ofSeconds(2));
    }

    @Test
    void itNeedsToKnowWhichDisasterItIs() {
        assertThat(run(2)).contains("give either --kubeconfig-out");
        assertThat(run(2, "--kubeconfig-out", "out", "--to-kubeconfig", "in")).contains("give either");
        assertThat(run(2, "--to-kubeconfig", "in", "--skip-backup")).contains("restores no data");
    }

    @Test
    void aClusterThatManagesItselfGetsNoSecondOperator() {
        assertThat(run(1, "--to-kubeconfig", file("new.kubeconfig"))).contains("default/main manages itself");
    }

    @Test
    void aClusterThatHasBeenMovedToAnotherIsNotRestored() {
        String selfManaged = sim.bucket.objects.keySet().stream()
                .filter(path -> path.endsWith(".gz.age"))
                .findFirst()
                .orElseThrow()
                .replaceAll("^main/|/[^/]*$", "");
        sim.selfManaged = false;
        sim.run(Duration.ofSeconds(12));
        assertThat(restore()).contains("another cluster manages default/main", "--to-kubeconfig");
        assertThat(restore("--objects", selfManaged)).contains("another cluster manages");
    }

    @Test
    void anotherIdentityIsRefused() throws GeneralSecurityException, IOException {
        Files.writeString(
                directory.resolve("key.txt"),
                new X25519KeyPairGenerator().generateKeyPair().getPrivate().toString());
        assertThat(restore()).contains("the identity does not open this backup");
    }

    @Test
    void damagedObjectsAreNotPassedOverInSilence() {
        sim.bucket.objects.forEach((path, content) -> content[0] ^= (byte) (path.endsWith(".gz.age") ? 1 : 0));
        assertThat(restore()).contains("is damaged", "--objects");
    }

    @Test
    void backupsOfAReleaseThatStoredNoObjectsPointToTheOtherRunbook() {
        sim.bucket.objects.keySet().removeIf(path -> path.contains("/objects/"));
        assertThat(restore()).contains("no backup of Slipway's objects", "etcd-recovery.md");
    }

    @Test
    void namesThatAreNotThereAreRefusedWithThoseThatAre() {
        assertThat(restore("--cluster", "other")).contains("--cluster", "default/main (installation test)");
        assertThat(restore("--objects", "../main")).contains("--objects", "slipway backup list");
        assertThat(restore("--give-up", "host-9")).contains("--give-up", "no Host host-9");
    }

    @Test
    void aFileThatIsNotThisClustersKubeconfigIsKept() {
        assertThat(run(1, "--kubeconfig-out", file("new.kubeconfig"))).contains("exists");
        assertThat(directory.resolve("new.kubeconfig")).content().contains("never-reached");
    }

    private String restore(String... flags) {
        return run(1, ObjectArrays.concat(new String[] {"--kubeconfig-out", file("out")}, flags, String.class));
    }

    private String run(int status, String... flags) {
        var output = new StringWriter();
        String[] always = {"s3://backups/main", "--identity", file("key.txt"), "--state-dir", file("state")};
        int actual = new CommandLine(new RecoverCommand(location -> sim.bucket.open((S3Location) location, null)))
                .setOut(new PrintWriter(output, true))
                .setErr(new PrintWriter(output, true))
                .execute(ObjectArrays.concat(always, flags, String.class));
        assertThat(actual).as(output.toString()).isEqualTo(status);
        assertThat(directory.resolve("state/test")).as("keys left behind").doesNotExist();
        return output.toString();
    }

    private String file(String name) {
        return directory.resolve(name).toString();
    }
}
