package dev.slipway.cluster.controlplane;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.ApiServerHealth;
import dev.slipway.api.Cluster;
import dev.slipway.api.ControlPlaneSettings;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.KubernetesVersion;
import dev.slipway.api.Machine;
import dev.slipway.api.Names;
import dev.slipway.api.Problem;
import dev.slipway.api.ReadyState;
import dev.slipway.bootstrap.OwnerAdditions;
import dev.slipway.cluster.ClusterResources;
import dev.slipway.cluster.plan.ClusterReadiness;
import dev.slipway.cluster.plan.ClusterValidation;
import dev.slipway.cluster.plan.UpdateValidation;
import dev.slipway.kube.Json;
import dev.slipway.sim.Simulation;
import dev.slipway.sim.Yaml;
import dev.slipway.target.ConnectionState;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VirtualIpTest {
    private static final String WITHOUT = "host: 10.0.1.100";
    private static final String WITH = WITHOUT + ", virtualIP: {}";
    private static final String NAMED = WITHOUT + ", virtualIP: {interfaceName: bond0.7}";

    private static Cluster cluster(String endpoint, String status) {
        return Yaml.read(Cluster.class, """
                metadata: {name: demo, namespace: default}
                spec:
                  kubernetesVersion: 1.34.3
                  controlPlane: {template: {spec: {nodeClassName: general}}, endpoint: {%s}}
                  etcd: {version: 3.5.16}
                  network: {podCIDRs: [10.244.0.0/16]}
                status: {%s}
                """.formatted(endpoint, status));
    }

    /** As the EtcdCluster's controller reads them back. */
    private static ControlPlaneSettings settings(String endpoint) {
        return Json.read(Json.write(EtcdClusterFactory.of(cluster(endpoint, ""))), EtcdCluster.class)
                .orElseThrow()
                .getSpec()
                .controlPlane();
    }

    @Test
    void aClusterWithoutOneGetsNothingNew() {
        assertThat(Json.write(settings(WITHOUT))).doesNotContain("virtualIP");
        assertThat(VirtualIp.inputs(settings(WITHOUT))).isEmpty();
        assertThat(VirtualIp.additions(settings(WITHOUT))).isEqualTo(OwnerAdditions.NONE);
    }

    /** They go into each machine's revision, so a change here would replace the machines. */
    @Test
    void anEmptyBlockSurvivesAndCountsInTheHash() {
        assertThat(VirtualIp.inputs(settings(WITH)))
                .isEqualTo(Map.of("virtualIP", "10.0.1.100", "virtualIP.interfaceName", ""));
        assertThat(VirtualIp.inputs(settings(NAMED))).containsEntry("virtualIP.interfaceName", "bond0.7");
        assertThat(VirtualIp.additions(settings(NAMED)).files())
                .extracting(OwnerAdditions.File::content)
                .contains("VIRTUAL_IP='10.0.1.100'\nINTERFACE='bond0.7'\n");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            api.example     | endpoint.host: must be a free IPv4 address
            fd00::100       | endpoint.host: must be a free IPv4 address
            127.0.0.1       | endpoint.host: must be a free IPv4 address
            0.0.0.0         | endpoint.host: must be a free IPv4 address
            224.0.0.18      | endpoint.host: must be a free IPv4 address
            255.255.255.255 | endpoint.host: must be a free IPv4 address
            10.0.1.010      | endpoint.host: must be a free IPv4 address
            10.244.3.4      | spec.network.podCIDRs: 10.244.0.0/16 contains the virtual IP
            10.100.0.9      | spec.network.serviceCIDRs: 10.96.0.0/12 contains the virtual IP
            """)
    void refusesAnAddressThatNoMachineCanHold(String host, String words) {
        assertThat(Problem.describe(ClusterValidation.check(cluster("host: '" + host + "', virtualIP: {}", ""))))
                .contains(words);
    }

    @ParameterizedTest
    @CsvSource({"1.0.0.1", "10.0.1.100", "100.64.0.255", "126.1.1.1", "128.1.1.1", "192.168.1.9", "223.255.255.254"})
    void takesAnyUnicastAddress(String host) {
        assertThat(ClusterValidation.check(cluster("host: " + host + ", virtualIP: {}", "")))
                .isEmpty();
    }

    @Test
    void onceTheClusterHasServedOnlyTheInterfaceCanChange() {
        String served = "kubernetesVersion: 1.34.3";
        assertThat(refusal(WITHOUT, WITH, served)).contains(VirtualIp.FIELD + ": cannot be added");
        assertThat(refusal(WITH, WITHOUT, served)).contains(VirtualIp.FIELD + ": cannot be removed");
        assertThat(List.of(refusal(WITH, NAMED, served), refusal(WITH, WITHOUT, ""), refusal(WITHOUT, WITH, "")))
                .containsOnly("");
    }

    private static String refusal(String running, String wanted, String status) {
        return UpdateValidation.refusal(cluster(wanted, status), EtcdClusterFactory.of(cluster(running, "")), List.of())
                .map(ReadyState::message)
                .orElse("");
    }

    @Test
    void aCloudLaunchesNothingUntilTheFieldIsRemoved() {
        Simulation sim = new Simulation();
        sim.clusters.create(cluster(WITH, ""));
        sim.run(Duration.ofMinutes(1));

        ReadyState state =
                ReadyState.of(sim.clusters.get("demo").getStatus().conditions()).orElseThrow();
        assertThat(state.state()).isEqualTo(ReadyState.State.STALLED);
        assertThat(state.message()).contains(VirtualIp.FIELD, "set spec.controlPlane.endpoint.aws instead");
        assertThat(sim.cloud.vms).isEmpty();

        sim.cloud.addresses = () -> "127.0.0." + (2 + sim.cloud.vms.size());
        sim.clusters.edit("demo", "spec: {controlPlane: {endpoint: {virtualIP: null}}}");
        sim.runUntil(() -> !sim.cloud.vms.isEmpty());
    }

    @Test
    void anAddressThatStaysSilentWhileAServerServesStallsTheCluster() {
        assertThat(Stream.of(unreachable(WITH, 10, 600), unreachable(WITH, 600, 10), unreachable(WITHOUT, 600, 600)))
                .extracting(ReadyState::reason)
                .containsOnly("ClusterUnreachable");

        ReadyState state = unreachable(WITH, 60, 600);
        assertThat(state.state()).isEqualTo(ReadyState.State.STALLED);
        assertThat(state.reason()).isEqualTo("VirtualIPUnreachable");
        assertThat(state.message()).contains("10.0.1.100", "No route to host");
    }

    private static ReadyState unreachable(String endpoint, int silentForSeconds, int servingForSeconds) {
        Instant now = Instant.parse("2026-01-01T00:00:00Z");
        var health = new ApiServerHealth(true, now.minusSeconds(servingForSeconds), KubernetesVersion.parse("1.34.3"));
        Machine machine = Yaml.read(Machine.class, "{metadata: {name: demo-0}, spec: {nodeClassName: general}}");
        machine.getMetadata()
                .setAnnotations(Map.of(
                        Names.PARENT, "EtcdCluster/demo", Names.ENDPOINT_HOOK, "", Names.API_SERVER, health.text()));
        return ClusterReadiness.disconnected(
                new ClusterResources(cluster(endpoint, ""), null, List.of(), List.of(), List.of(machine), false),
                ConnectionState.disconnected(
                        ConnectionState.Phase.UNREACHABLE, "No route to host", now.minusSeconds(silentForSeconds)),
                now);
    }
}
