package dev.slipway.bootstrap;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import dev.slipway.api.BootstrapFormat;
import dev.slipway.api.GuestEnvironment;
import dev.slipway.api.NodeClassSpec;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a class gets when it leaves a field out. These tests only render: no address in them is contacted. */
class DefaultsTest {
    private static final String BLOCK = "/etc/systemd/system/slipway-block-metadata.service";
    private static final String DISKS = "/etc/systemd/system/kubelet.service.d/10-slipway-disks.conf";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            os: Flatcar                                                          | update-engine locksmithd
            os: FedoraCoreOS                                                     | zincati
            os: Ubuntu                                                           | ''
            os: Flatcar, automaticUpdates: ImageDefault                          | ''
            os: Flatcar, units: [{name: update-engine.service, state: Enabled}]  | locksmithd
            os: Flatcar, units: [{name: locksmithd.service, state: Enabled}]     | ''
            os: FedoraCoreOS, units: [{name: zincati.service, state: Enabled}]   | ''
            os: FedoraCoreOS, files: [{path: /etc/systemd/system/zincati.service, content: x}] | ''
            """)
    void anImmutableSystemDoesNotRebootItselfInAnyRoleUnlessItsClassAsks(String fields, String masked) {
        NodeInputs worker = new TestClass("{" + fields + "}").inputs();

        for (NodeInputs inputs : List.of(worker, worker.withoutKubelet())) {
            assertThat(Bootstrap.readable(inputs, BootstrapFormat.CLOUD_INIT)
                            .lines()
                            .map(String::strip)
                            .filter(line -> line.startsWith("mask "))
                            .map(line -> line.replaceAll("^mask |[.]service$", "")))
                    .containsExactly(masked.isEmpty() ? new String[0] : masked.split(" ", -1));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            gce: {}                                | 80 8080
            gce: {}, network: {searchDomains: [a]} | 80 8080
            azure: {}                              | 80
            """)
    void podsLoseOnlyTheMetadataPortsSoThatDnsAndTheHostsNetworkStillWork(String fields, String ports)
            throws IOException {
        TestClass nodeClass = new TestClass("{" + fields + "}");
        nodeClass.guest = new GuestEnvironment(65_535, "", "http://192.0.2.1", nodeClass.guest.disks());

        assertThat(Pattern.compile("FORWARD -t mangle -p tcp -d 192.0.2.1 --dport (\\d+) -j DROP")
                        .matcher(nodeClass.files().text())
                        .results()
                        .map(rule -> rule.group(1)))
                .containsExactlyInAnyOrder(ports.split(" ", -1));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"gce: {}, network: {blockPodsFromMetadata: false}", "aws: {}"})
    void thereIsNoRuleOnAwsOrWhenTheClassDeclinesIt(String fields) throws IOException {
        assertThat(new TestClass("{" + fields + "}").files().files()).doesNotContainKey(BLOCK);
    }

    @Test
    void aLaunchThatWasSentWithTheOriginalDefaultsIsRepeatedByteForByte() {
        NodeInputs bare = new TestClass("{gce: {}, os: Flatcar}").inputs();
        byte[] sent = Bootstrap.render(new TestClass(
                        "{gce: {}, os: Flatcar, automaticUpdates: ImageDefault, network: {blockPodsFromMetadata: false}}")
                .inputs()
                .with(BootstrapDefaults.ORIGINAL));

        assertThat(Bootstrap.render(bare)).isNotEqualTo(sent);
        assertThat(Bootstrap.renderAgain(bare, userData -> Arrays.equals(userData, sent)))
                .isPresent();
        assertThat(Bootstrap.renderAgain(bare, userData -> false)).isEmpty();
        assertThat(BootstrapDefaults.improvements(bare.spec(), "1.34.3")).hasSize(6);
        assertThat(BootstrapDefaults.improvements(bare.spec(), null)).hasSize(2);
    }

    @Test
    void theKubeletDoesNotStartWithoutItsDataDisks() throws IOException {
        UserData files =
                new TestClass("dataDisks: [{name: a, size: 1Gi, mountPath: /srv/100%}, {name: b, size: 1Gi}]").files();

        assertThat(files.files()).containsKey(DISKS);
        assertThat(files.read(DISKS)).isEqualTo("[Unit]\nAssertPathIsMountPoint=/srv/100%%/\n");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "kubelet: {config: {shutdownGracePeriod: null}}",
                "kubelet: {config: {evictionHard: {memory.available: null}}}",
                "kubelet: {config: {podPidsLimit: null, clusterDNS: null, staticPodPath: null}, args: []}",
                "containerd: {config: {plugins: {io.containerd.grpc.v1.cri: {cni: {bin_dir: null}}}}}",
                "sysctls: {}, files: [], units: [], network: {blockPodsFromMetadata: null}"
            })
    void removingAnOverrideBringsBackTheDefault(String removed) {
        String base = "gce: {}, capacityType: Spot, hardening: {profile: CIS}";

        assertThat(new TestClass("{" + base + ", " + removed + "}").readable(BootstrapFormat.CLOUD_INIT))
                .isEqualTo(new TestClass("{" + base + "}").readable(BootstrapFormat.CLOUD_INIT));
    }

    @ParameterizedTest
    @CsvSource({"true, 25s", "false, ''"})
    void onlyTurningGracefulShutdownOffRemovesItsDefaultPeriod(boolean gate, String period) throws IOException {
        UserData files = new TestClass(
                        "{capacityType: Spot, kubelet: {config: {featureGates: {GracefulNodeShutdown: " + gate + "}}}}")
                .files();

        assertThat(files.json("/etc/slipway/kubelet-config.json")
                        .path("shutdownGracePeriod")
                        .asText())
                .isEqualTo(period);
    }

    @ParameterizedTest
    @CsvSource({"aws: {}, true", "gce: {}, false", "azure: {}, false"})
    void cloudInitLeavesTheInterfacesThatAnAddOnAttachesOnAws(String cloud, boolean written) throws IOException {
        assertThat(new TestClass(cloud).files().files().containsKey("/etc/cloud/cloud.cfg.d/90-slipway-hotplug.cfg"))
                .isEqualTo(written);
    }

    /** The sums are of what the first release rendered. A bundled script's new line needs its edition's mark. */
    @ParameterizedTest
    @CsvSource({"CLOUD_INIT, 18dcb40c5497802c", "IGNITION, 4254a0dc84c3936c"})
    void theOriginalDefaultsRenderWhatTheFirstReleaseDid(BootstrapFormat format, String sum) {
        NodeInputs inputs = new TestClass("""
                aws: {}
                ntp: {servers: [a]}
                sysctls: {vm.swappiness: "1"}
                proxy: {http: "http://p", noProxy: [10.0.0.0/8]}
                trustedCAs: [{name: a, contentFrom: {secretKeyRef: {name: s, key: k}}}]
                kubelet: {cloudProvider: External, config: {evictionHard: {memory.available: 1Gi}}}
                """).inputs().with(BootstrapDefaults.ORIGINAL);

        assertThat(Hashing.sha256()
                        .hashString(Bootstrap.readable(inputs, format), UTF_8)
                        .toString())
                .startsWith(sum);
    }

    /** A launch that is in flight during an upgrade is rebuilt byte for byte. */
    @Test
    void theUserDataOfAHandoffOnTheApiServerStaysAsItWas() throws IOException {
        NodeInputs inputs = HandoffScriptTest.inputs(TestInputs.TOKEN).with(BootstrapDefaults.ORIGINAL);

        assertThat(Hashing.sha256()
                        .hashString(UserData.parse(Bootstrap.render(inputs)).text(), UTF_8)
                        .toString())
                .startsWith("f6896d8ea20b0b7f");
    }

    @ParameterizedTest
    @ValueSource(strings = {"slipway/kubelet-config.json", "systemd/system/kubelet.service.d/10-kubeadm.conf"})
    void theCisProfileKeepsTheKubeletsFilesToRoot(String file) throws IOException {
        UserData data = new TestClass("hardening: {profile: CIS}").files();

        assertThat(data.files().get("/etc/" + file).octalMode()).isEqualTo("0600");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            os: Debian                                                 | systemd-networkd
            os: Ubuntu                                                 | open files and inotify
            kubelet: {reserved: {kube: {cpu: 1}}}                      | default reservations
            os: Ubuntu                                                 | containerd 2
            kubelet: {cloudProvider: External}                         | node IP
            kubelet: {config: {evictionHard: {memory.available: 1Gi}}} | eviction thresholds
            """)
    void anOlderNodeIsToldWhatItLacks(String fields, String words) {
        NodeClassSpec spec = new TestClass(fields).typed();

        assertThat(BootstrapDefaults.improvements(spec, "1.36.0")).anyMatch(line -> line.contains(words));
        assertThat(BootstrapDefaults.improvements(spec, null))
                .containsExactly("the default rootDisk.size of at least 50Gi");
    }

    @ParameterizedTest
    @CsvSource({"0, a c", "1, a b c d", "2, a b e", "3, a b e"})
    void eachEditionHasItsOwnLinesOfAScript(int edition, String lines) {
        String script = """
                a
                b # defaults 1
                c # defaults before 2
                d # defaults 1 before 2
                e # defaults 2
                """;

        assertThat(BootstrapDefaults.script(script, edition).lines()).containsExactly(lines.split(" ", -1));
    }
}
