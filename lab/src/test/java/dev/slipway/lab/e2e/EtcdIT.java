package dev.slipway.lab.e2e;

import static dev.slipway.lab.e2e.support.Waits.eventually;
import static dev.slipway.lab.e2e.support.Waits.throughout;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.BackupStatus;
import dev.slipway.api.EtcdMember;
import dev.slipway.api.Machine;
import dev.slipway.lab.admin.InstanceSummary;
import dev.slipway.lab.e2e.support.Dev;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.EtcdWriter;
import dev.slipway.lab.e2e.support.TestEtcd;
import io.fabric8.kubernetes.api.model.discovery.v1.EndpointSlice;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Real etcd on real instances, with a client writing throughout. */
@Order(1)
class EtcdIT extends EndToEnd {
    @Test
    void theSampleOutlivesItsLeaderAndTheDeletionOfTwoMembersAtOnce() {
        TestEtcd etcd = new TestEtcd(lab).create("");
        EtcdWriter writer = etcd.write();
        etcd.awaitReady(3);
        assertThat(etcd.instances())
                .extracting(InstanceSummary::zone)
                .doesNotHaveDuplicates()
                .hasSize(3);
        eventually(() -> assertIsPublished(etcd));
        eventually(() -> assertLeads(etcd.awaitRoles().leader()));
        eventually(() -> assertThat(etcd.status().backup())
                .extracting(BackupStatus::lastBackupName)
                .isNotNull());
        assertShowsNoKey(etcd);

        String leader = etcd.awaitRoles().leader();
        lab.cloud().kill(leader);
        etcd.awaitReady(3, leader);
        writer.assertNothingLost();

        List<EtcdMember> doomed = etcd.members().subList(0, 2);
        doomed.forEach(member -> lab.kube().resource(member).delete());
        eventually(Duration.ofMinutes(4), () -> {
            if (etcd.status().voters() < 3) {
                throw new IllegalStateException("a member left before its successor voted:  " + etcd.status());
            }
            etcd.assertReady(
                    3,
                    doomed.stream()
                            .map(member -> member.getStatus().machineName())
                            .toArray(String[]::new));
        });
        writer.assertNothingLost();
    }

    @Test
    void upgradesGrowsFreezesWithoutQuorumAndNeverBootstrapsTwice() {
        TestEtcd etcd = new TestEtcd(lab).create("{replicas: 1, version: 3.4.16}");
        etcd.awaitReason("VersionRefused", "slipway.dev/allow-etcd-version: 3.4.16");
        etcd.patch("metadata: {annotations: {slipway.dev/allow-etcd-version: 3.4.16}}");
        EtcdWriter writer = etcd.write();
        String first = etcd.awaitReady(1).machineNames()[0];
        String id = etcd.status().clusterID();
        etcd.patch("spec: {version: 3.6.4}").awaitReason("VersionRefused", "skips a minor");

        etcd.patch("spec: {version: 3.5.16}").awaitReady(1, first);
        Dev.run("kubectl", "scale", "etcdcluster", etcd.name(), "--replicas=3");
        etcd.awaitReady(3);
        assertThat(etcd.status().version()).isEqualTo("3.5.16");
        assertThat(etcd.status().clusterID()).isEqualTo(id);
        writer.assertNothingLost();
        writer.close();

        String[] machines = etcd.machineNames();
        etcd.awaitRoles().followers().forEach(lab.cloud()::kill);
        etcd.awaitReason("QuorumLost", "1 of 3", "EtcdRestore", id);
        etcd.patch("spec: {replicas: 5, repair: {unhealthyFor: 1s}}").awaitReason("QuorumLost");
        throughout(Duration.ofSeconds(5), () -> {
            assertThat(etcd.machineNames()).containsExactly(machines);
            assertThat(etcd.machines()).noneMatch(Machine::isMarkedForDeletion);
            assertThat(etcd.instances()).hasSize(1);
        });

        // This leaves the API server as empty as a new one, and the last instance running.
        lab.kube()
                .resource(etcd.patch("metadata: {annotations: {slipway.dev/orphan: 'true'}}")
                        .get())
                .delete();
        eventually(() -> assertThat(etcd.get()).isNull());
        Dev.run(
                "kubectl",
                "delete",
                "secrets,services,endpointslices",
                "--selector=slipway.dev/etcd-cluster=" + etcd.name());
        InstanceSummary survivor = etcd.instances().get(0);
        lab.afterwards(() -> lab.cloud().kill(survivor.id()));
        etcd.create("").awaitReason("UnclaimedInstances", survivor.id());
        throughout(Duration.ofSeconds(5), () -> {
            assertThat(etcd.machines()).isEmpty();
            assertThat(etcd.secret("ca")).isNull();
        });
        lab.kube().resource(etcd.get()).delete();
    }

    @Test
    @Tag("long")
    void growsToFiveAndShrinksToThree() {
        TestEtcd etcd = new TestEtcd(lab).create("replicas: 1");
        EtcdWriter writer = etcd.write();
        for (int replicas : List.of(3, 5, 3)) {
            etcd.patch("spec: {replicas: %d}".formatted(replicas)).awaitReady(replicas);
        }
        assertThat(etcd.etcdctl("member", "list")).hasLineCount(3);
        writer.assertNothingLost();
    }

    private void assertIsPublished(TestEtcd etcd) {
        assertThat(etcd.status().failureTolerance()).isEqualTo(1);
        assertThat(etcd.etcdctl("member", "list"))
                .contains(etcd.members().stream()
                        .map(member -> member.getStatus().memberID())
                        .toList());
        assertThat(lab.kube()
                        .resources(EndpointSlice.class)
                        .withName(etcd.name() + "-etcd")
                        .get()
                        .getEndpoints())
                .hasSize(3);
    }

    private static void assertLeads(String machine) {
        String script =
                "ps -o user= -C etcd; . /etc/etcd/etcd.env; curl -s $ETCD_LISTEN_METRICS_URLS/metrics | grep ^etcd_server_is_leader";
        assertThat(Dev.run("exec", machine, "sh", "-c", script).lines())
                .containsExactly("etcd", "etcd_server_is_leader 1");
    }

    private void assertShowsNoKey(TestEtcd etcd) {
        List<String> shown = new ArrayList<>(List.of(
                Dev.run("kubectl", "get", "etcdclusters,etcdmembers,machines,events", "--output=json"),
                lab.operator().log()));
        List<String> keys = new ArrayList<>();
        for (String secret : List.of("ca", "client")) {
            String encoded = etcd.secret(secret).getData().get("tls.key");
            keys.addAll(List.of(
                    encoded,
                    new String(Base64.getDecoder().decode(encoded), UTF_8)
                            .lines()
                            .toList()
                            .get(2)));
        }
        for (String machine : etcd.machineNames()) {
            shown.add(lab.cloud().details(machine).get(0).userData());
            shown.add(lab.cloud().console(machine));
        }
        keys.add(Dev.run("exec", etcd.machineNames()[0], "sed", "-n", "3p", "/etc/etcd/pki/peer.key")
                .strip());
        assertThat(shown)
                .allSatisfy(text ->
                        assertThat(text).isNotEmpty().doesNotContain(keys).doesNotContain("PRIVATE KEY-----"));
    }
}
