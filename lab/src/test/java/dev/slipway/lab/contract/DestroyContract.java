package dev.slipway.lab.contract;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.api.EndpointSpec;
import dev.slipway.api.Key;
import dev.slipway.cli.destroy.DestroyCommand;
import dev.slipway.cloud.Identity;
import dev.slipway.cloud.Instance;
import dev.slipway.cloud.LaunchRequest;
import dev.slipway.kube.Json;
import dev.slipway.lab.LabEndpoints;
import dev.slipway.lab.e2e.support.Yaml;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import picocli.CommandLine;

/**
 * Runs {@code slipway destroy} without a cluster, against the lab's face of one cloud. Every control-plane instance is
 * stopped, because the command would probe a running one, and outside the lab's network its address is somebody else's.
 */
@Execution(ExecutionMode.CONCURRENT)
abstract class DestroyContract extends ProviderFixture {
    static final Key CLUSTER = new Key("default", "demo");

    @TempDir
    Path directory;

    /** The objects that the next run reads. A test may edit them first. */
    ObjectNode credentials;

    ObjectNode nodeClass;
    ObjectNode cluster;
    ObjectNode workers;
    final List<JsonNode> more = new ArrayList<>();

    record Run(int exit, String output) {
        Run succeeds() {
            assertThat(exit).as(output).isZero();
            return this;
        }

        void refuses(String... words) {
            assertThat(output).contains(words);
            assertThat(exit).isOne();
        }
    }

    @BeforeEach
    void writeObjects() {
        credentials = Yaml.parse("{apiVersion: v1, kind: Secret, metadata: {name: cloud}}");
        credentials.set("stringData", Json.tree(secret()));
        nodeClass = Yaml.parse("{apiVersion: slipway.dev/v1alpha1, kind: NodeClass, metadata: {name: lab}}");
        nodeClass.set(
                "spec",
                Yaml.overlay(Yaml.parse("{os: Debian, credentials: {secretName: cloud}}"), Yaml.parse(classYaml())));
        cluster = Yaml.sample("cluster/cluster.yaml");
        cluster.withObject("/spec").put("deletionProtection", false);
        cluster.withObject("/spec/controlPlane").set("endpoint", Json.tree(endpoint()));
        workers = Yaml.sample("quickstart/machineset.yaml");
    }

    @Test
    void aDeadClusterIsRemovedWithOnlyItsManifestsAndOthersInstancesStay() {
        Instance plane = controlPlane("demo-0-a");
        Instance worker = launch("workers-a", "MachineSet/workers");
        Instance moved = launch("other-0-a", "EtcdCluster/other");
        Instance kept = launch("workers-b", "MachineSet/workers");
        driver.change(() -> driver.api.retag(kept.id(), Map.of(Instance.KEPT_TAG, "true"), Set.of()));
        driver.awaitListed(kept.id(), Instance::kept);
        driver.change(() -> driver.api.loadBalancer(endpoint()).add(moved.id()));

        Run run = destroy().succeeds();

        assertThat(lab.admin.instances()).extracting("machine").containsExactlyInAnyOrder("other-0-a", "workers-b");
        assertThat(lab.admin.leftoverVolumes()).isEmpty();
        assertThat(members()).containsExactly("other-0-a");
        assertThat(run.output())
                .containsSubsequence(
                        "This removes",
                        plane.id(),
                        worker.id(),
                        "but stay",
                        moved.id(),
                        "orphaned",
                        kept.id(),
                        "Done.");
        assertThat(states()).isEmptyDirectory();
    }

    EndpointSpec endpoint() {
        return LabEndpoints.of(provider().name(), "api-1", "127.0.0.1");
    }

    Instance launch(String machine, String parent) {
        LaunchRequest usual = driver.request(machine);
        Identity identity = new Identity(
                Driver.INSTALLATION,
                CLUSTER.sibling(machine),
                parent,
                usual.identity().launchId());
        return driver.running(new LaunchRequest(
                identity, usual.spec(), usual.resolved(), usual.placement(), usual.tags(), usual.userDataBase64()));
    }

    Instance controlPlane(String machine) {
        String id = launch(machine, "EtcdCluster/demo").id();
        driver.change(() -> driver.api.loadBalancer(endpoint()).add(id));
        Driver.soon().until(() -> members().contains(machine));
        driver.change(() -> driver.api.stop(id));
        return driver.awaitListed(id, found -> found.state() == Instance.State.STOPPED);
    }

    List<String> members() {
        return lab.admin.balancers().stream()
                .flatMap(balancer -> balancer.members().stream())
                .toList();
    }

    Path states() {
        return directory.resolve("state");
    }

    Run destroy() {
        return run("-f", files(), "--installation", Driver.INSTALLATION, "--confirm", "demo");
    }

    String files() {
        String text = Stream.concat(Stream.of(credentials, nodeClass, cluster, workers), more.stream())
                .map(JsonNode::toPrettyString)
                .collect(Collectors.joining("\n---\n", "---\n", "\n"));
        try {
            return Files.writeString(directory.resolve("objects.yaml"), text).toString();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Run run(String... arguments) {
        var out = new StringWriter();
        int exit = new CommandLine(new DestroyCommand())
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(out))
                .execute(Stream.concat(Stream.of("--state-dir", states().toString()), Stream.of(arguments))
                        .toArray(String[]::new));
        return new Run(exit, out.toString());
    }
}
