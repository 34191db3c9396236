package dev.slipway.cli.recover;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.exceptionfactory.jagged.x25519.X25519KeyPairGenerator;
import com.google.common.collect.ObjectArrays;
import dev.slipway.api.Cluster;
import dev.slipway.api.Key;
import dev.slipway.api.Names;
import dev.slipway.api.NodeClass;
import dev.slipway.api.S3Location;
import dev.slipway.cli.local.Checkpoint;
import dev.slipway.cli.local.Progress;
import dev.slipway.cli.local.StateDirectory;
import dev.slipway.cloud.Identity;
import dev.slipway.cloud.Instance;
import dev.slipway.cloud.Placement;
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
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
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

    @ParameterizedTest
    @ValueSource(strings = {"Local", "Stopped"})
    void aRecoveryThatSomebodyElseHasFinishedDoesNotCarryOn(String stage) {
        try (StateDirectory state = state()) {
            state.save(new Checkpoint("recover", stage).with("newestObjects", "objects/an-earlier-one"));
        }
        assertThat(execute(1, "--kubeconfig-out", file("out")))
                .contains("another has taken its place")
                .doesNotContain("carry on");
    }

    @ParameterizedTest
    @ValueSource(strings = {"create", "recover"})
    void whatWasLeftAfterAnEarlierHandoverDoesNotHoldUpTheNextRecovery(String command) {
        try (StateDirectory state = state()) {
            state.save(new Checkpoint(command, "HandedOver"));
        }
        assertThat(restore("--give-up", "host-9")).contains("[1/7]", "no Host host-9");
    }

    @Test
    void anInstanceFromAfterTheOldOnesWereOffIsNeverRetired() {
        Instant stoppedAt = sim.clock.instant();
        try (StateDirectory state = state()) {
            state.objects().put(sim.clusters.get("main"));
            state.save(new Checkpoint("recover", "Local").with(OldMachines.STOPPED_AT, stoppedAt.toString()));
            var copy = new LocalCopy(state.objects(), state.cluster());
            var machines = new OldMachines(copy, state, null, new Progress(new PrintWriter(new StringWriter())));
            assertThat(machines.adopt(List.of(instance("main-0-late", stoppedAt.minusSeconds(5))), "c1"))
                    .isTrue();
            assertThatThrownBy(() -> machines.adopt(List.of(instance("main-0-other", stoppedAt.plusSeconds(5))), "c1"))
                    .isInstanceOf(SupersededException.class);
            assertThat(machines.retired()).map(Names::of).containsExactly("main-0-late");
        }
    }

    private static Instance instance(String machine, Instant launchedAt) {
        var identity = new Identity("test", new Key("default", machine), "EtcdCluster/main", "l-1");
        var placement = new Placement("a", "subnet", "type", false);
        return new Instance(
                machine,
                machine,
                machine,
                identity,
                Instance.State.RUNNING,
                null,
                placement,
                launchedAt,
                List.of(),
                false,
                false);
    }

    private StateDirectory state() {
        return new StateDirectory(
                directory.resolve("state"), new StateDirectory.Name("test", new Key("default", "main")));
    }

    private String restore(String... flags) {
        return run(1, ObjectArrays.concat(new String[] {"--kubeconfig-out", file("out")}, flags, String.class));
    }

    private String run(int status, String... flags) {
        String output = execute(status, flags);
        assertThat(directory.resolve("state/test")).as("keys left behind").doesNotExist();
        return output;
    }

    private String execute(int status, String... flags) {
        var output = new StringWriter();
        String[] always = {"s3://backups/main", "--identity", file("key.txt"), "--state-dir", file("state")};
        int actual = new CommandLine(new RecoverCommand(location -> sim.bucket.open((S3Location) location, null)))
                .setOut(new PrintWriter(output, true))
                .setErr(new PrintWriter(output, true))
                .execute(ObjectArrays.concat(always, flags, String.class));
        assertThat(actual).as(output.toString()).isEqualTo(status);

        return output.toString();
    }

    private String file(String name) {
        return directory.resolve(name).toString();
    }
}
