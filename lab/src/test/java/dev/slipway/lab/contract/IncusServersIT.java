package dev.slipway.lab.contract;

import static dev.slipway.lab.contract.IncusContractIT.assertRefused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.api.NodeClassSpec;
import dev.slipway.cloud.CloudException;
import dev.slipway.cloud.CloudException.Kind;
import dev.slipway.cloud.Instance;
import dev.slipway.cloud.LaunchRequest;
import dev.slipway.cloud.incus.IncusProvider;
import dev.slipway.lab.e2e.support.Dev;
import dev.slipway.lab.e2e.support.RunningLab;
import dev.slipway.lab.e2e.support.Yaml;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Sets up, breaks and joins the lab's two spare Incus servers. */
@Tag("long")
@Execution(ExecutionMode.SAME_THREAD)
class IncusServersIT {
    private static final String WITH_DISK = "dataDisks: [{name: data, size: 1Gi, mountPath: /data}]";

    @TempDir
    private Path directory;

    @BeforeEach
    void startFirstServer() {
        IncusProject.assumeRealInstances();
        spare("1", "power-on");
    }

    @AfterEach
    void removeServers() {
        if (Files.exists(RunningLab.ROOT.resolve(".lab/spare-1"))) {
            spare("remove");
        }
    }

    /** The page's own commands run, except those that need the internet or change the server's system. */
    @Test
    void thePageLeadsToAProjectInWhichTheSamplesLaunch() throws Exception {
        Path image = IncusProject.buildImage(directory.resolve("image"), "cloud");
        String commands = PastedCommands.blocks(RunningLab.ROOT.resolve("docs/getting-started/incus.md"), "sh").stream()
                .filter(block -> block.contains("sudo incus") || block.contains("slipway init"))
                .collect(Collectors.joining());
        Dev.program(List.of(
                "bash",
                "-euo",
                "pipefail",
                "-c",
                """
                dev=$1 image=$2
                cd "$3"
                slipway() { "$dev" slipway "$@"; }
                age-keygen() { echo age1u4hjjyw5xhax8gkyvg4g0ffanumsej5ydwdcgrwta766ur39jftqzpcsm4; }
                sudo() {
                  case $* in
                    'incus image copy images:debian/13/cloud local: --vm --target-project '*)
                      "$dev" spare-incus 1 image import "$image" --project "${@:8}" ;;
                    incus*) "$dev" spare-incus 1 "${@:2}" ;;
                    tee*) cat ;;
                  esac
                }
                """ + commands,
                "bash",
                RunningLab.ROOT + "/dev",
                image.toString(),
                directory.toString()));
        PageObjects objects = PageObjects.read(directory.resolve("prod"));
        ObjectNode secret = objects.of("Secret").get(0);
        String url = RunningLab.read(RunningLab.ROOT.resolve(".lab/spare-1/incus/host-url"));
        secret.withObject("/stringData").put("url", url);
        Map<String, String> keys = new HashMap<>(Map.of("url", url));
        secret.path("data")
                .forEachEntry((key, value) ->
                        keys.put(key, new String(Base64.getDecoder().decode(value.asText()), UTF_8)));
        ObjectNode nodeClass = objects.of("NodeClass").get(0);
        nodeClass.withObject("/spec/incus").put("type", "Container");
        // The page's bucket is on a server that does not exist.
        objects.of("Cluster").get(0).withObject("/spec/etcd").remove("backup");

        var run = DoctorContract.Run.of(directory, objects.all().toArray(ObjectNode[]::new));

        // Whether there is room for the whole sample depends on this host's memory.
        assertThat(run.with("Failed"))
                .allMatch(line -> line.path("check").asText().equals("quota"));
        assertThat(run.with("Passed").toString()).contains("the certificate may use the project slipway");
        NodeClassSpec spec = ProviderFixture.spec(nodeClass
                .withObject("/spec")
                .set("rootDisk", Yaml.parse("size: 50Gi"))
                .toString());
        Driver driver = ProviderFixture.connect(new IncusProvider(1, new SimpleMeterRegistry()), spec, keys);
        driver.remove(driver.running(driver.request("first")).id());
    }

    @Test
    void anInstanceThatWasHalfMadeWhenItsServerDiedIsNeverStarted() throws IOException {
        IncusProject project = newProject();
        Driver driver = project.connect(WITH_DISK);
        LaunchRequest request = driver.request("half");
        String pid = RunningLab.read(RunningLab.ROOT.resolve(".lab/spare-1/incus.pid"));
        Path tar = Path.of("/proc", pid.strip(), "root/usr/local/bin/tar");
        Files.createDirectories(tar.getParent());
        Files.writeString(tar, "#!/bin/sh\n/usr/bin/tar \"$@\"\nrm \"$0\"\nexec sleep 600\n");
        Files.setPosixFilePermissions(tar, PosixFilePermissions.fromString("rwxr-xr-x"));
        var first = CompletableFuture.supplyAsync(() -> driver.api.launch(request));
        Driver.soon().until(() -> Files.notExists(tar));
        assertThat(driver.list()).singleElement().matches(Instance::isIncomplete);

        spare("1", "power-off");
        assertRefused(() -> driver.api.list(Driver.INSTALLATION), Kind.UNKNOWN_OUTCOME, "no reply");
        assertThat(first).failsWithin(Duration.ofMinutes(1)).withThrowableThat().withMessageContaining("no reply");
        spare("1", "power-on");

        assertThat(catchThrowableOfType(CloudException.class, () -> driver.launch(request)))
                .matches(CloudException::isOperationResult)
                .hasMessageContaining("did not start it");
        driver.remove(driver.list().get(0).id());
        assertThat(project.instances()).isEmpty();
        assertThat(project.dataVolumes()).isEmpty();
    }

    @Test
    void afterAPowerCutOnlyWhatSlipwayStoppedCountsAsStopped() {
        IncusProject project = newProject();
        Driver driver = project.connect("{}");
        String running = driver.launch(driver.request("running")).id();
        String stopped = driver.launch(driver.request("stopped")).id();
        driver.api.stop(stopped);
        project.incus("launch", "tiny", "slow", "-c", "boot.autostart.priority=1", "-c", "boot.autostart.delay=10");

        spare("1", "power-off");
        spare("1", "power-on");

        assertThat(driver.list())
                .extracting(Instance::id, Instance::state)
                .containsExactly(tuple(running, Instance.State.PENDING), tuple(stopped, Instance.State.STOPPED));
        driver.awaitListed(running, found -> found.state() == Instance.State.RUNNING);
        project.admin("admin", "waitready");
        assertThat(driver.api.describe(List.of(stopped)))
                .extracting(Instance::state)
                .containsExactly(Instance.State.STOPPED);
    }

    @Test
    void aServerThatFormsAClusterKeepsItsAccountAndAnOfflineMembersInstancesAreNotGone() throws IOException {
        IncusProject project = newProject();
        Driver lone = project.connect(WITH_DISK);
        String early = lone.launch(lone.request("early")).id();
        String account = lone.api.account();

        formCluster();
        assertRefused(() -> project.connect("{}").api.account(), Kind.CREDENTIALS, "not the one in server.crt");
        Map<String, String> keys = project.secret();
        keys.merge("server.crt", RunningLab.read(project.serverCertificate()), String::concat);
        Driver driver = project.connect(WITH_DISK, keys);
        assertThat(driver.api.account()).isEqualTo(account);
        assertThatThrownBy(driver::resolved).hasMessageContaining("restricted.cluster.target=allow");
        project.set("restricted.cluster.target=allow");
        assertThat(driver.resolved().instanceTypes().get(0).zones()).containsExactly("one", "two");

        LaunchRequest request = driver.request(Driver.INSTALLATION, "far", 2, false);
        Instance far = driver.launch(request);
        assertThat(far.placement().zone()).isEqualTo("two");
        driver.api.retag(far.id(), Map.of("team", "storage"), Set.of());

        project.admin("cluster", "evacuate", "two", "--force");
        assertThat(driver.awaitListed(far.id(), found -> found.state() == Instance.State.PENDING)
                        .placement())
                .isEqualTo(request.placement());
        assertRefused(() -> driver.api.stop(far.id()), Kind.CONFIGURATION, "volatile.last_state.power=STOPPED");
        project.incus("config", "set", far.id(), "volatile.last_state.power=STOPPED");
        driver.api.stop(far.id());
        project.admin("cluster", "restore", "two", "--force");

        spare("2", "power-off");
        Driver.soon().until(() -> project.admin("cluster", "list").contains("OFFLINE"));
        Driver restarted = project.connect(WITH_DISK, keys);
        assertThat(restarted.list()).extracting(Instance::id).containsExactlyInAnyOrder(early, far.id());
        assertThat(restarted.api.describe(List.of(far.id()))).singleElement().satisfies(unreachable -> {
            assertThat(unreachable.state().isAlive()).isTrue();
            assertThat(unreachable.identity()).isEqualTo(request.identity());
            assertThat(unreachable.placement()).isEqualTo(request.placement());
        });
        LaunchRequest another = restarted.request(Driver.INSTALLATION, "another", 2, false);
        assertRefused(() -> restarted.api.launch(another), Kind.CAPACITY, "two is offline");
        restarted.remove(restarted.launch(restarted.request("near")).id());

        spare("2", "power-on");
        restarted.remove(far.id());

        String lost = restarted.launch(another).id();
        spare("2", "power-off");
        Driver.soon().until(() -> project.admin("cluster", "list").contains("OFFLINE"));
        project.admin("cluster", "remove", "two", "--force", "--yes");
        assertThat(restarted.isGone(lost)).isTrue();
        restarted.remove(early);
        assertThat(project.instances()).isEmpty();
        assertThat(project.dataVolumes()).isEmpty();
    }

    /** The daemon cannot start a virtual machine here. It does check the project's rules, and make the block volume. */
    @Test
    void aVirtualMachinesRequestsGetAsFarAsItsImage() {
        IncusProject project = newProject();
        Driver driver = project.connect("{}");
        LaunchRequest container = driver.request("vm");
        NodeClassSpec spec = ProviderFixture.spec(
                project.classSpec("{incus: {type: VirtualMachine}, dataDisks: [{name: data, size: 1Gi}]}")
                        .toString());
        var request = new LaunchRequest(
                container.identity(), spec, container.resolved(), container.placement(), container.tags(), "");

        assertRefused(
                () -> driver.api.launch(request),
                Kind.CONFIGURATION,
                "doesn't match instance type \"virtual-machine\"");

        assertThat(project.incus(
                        "storage",
                        "volume",
                        "show",
                        "default",
                        project.dataVolumes().get(0)))
                .contains("content_type: block");
    }

    private IncusProject newProject() {
        spare("1", "config", "set", "core.https_address=10.79.0.1:8443", "images.auto_update_interval=0");
        spare("1", "storage", "create", "default", "dir");
        return new IncusProject(List.of("spare-incus", "1"), "spare-1/incus", directory, "nictype=p2p");
    }

    private void formCluster() throws IOException {
        spare("1", "cluster", "enable", "one");
        spare("1", "config", "set", "cluster.offline_threshold=11");
        spare("2", "power-on");
        String token = spare("1", "cluster", "add", "two", "--quiet").strip();
        Path preseed = Files.writeString(
                directory.resolve("preseed.yaml"),
                "cluster: {enabled: true, server_address: '10.79.0.2:8443', cluster_token: '" + token + "'}");
        Dev.program(List.of("sh", "-c", "./dev spare-incus 2 admin init --preseed <\"$0\"", preseed.toString()));
    }

    private static String spare(String... arguments) {
        return Dev.run(
                Stream.concat(Stream.of("spare-incus"), Stream.of(arguments)).toArray(String[]::new));
    }
}
