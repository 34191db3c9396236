package dev.slipway.lab.e2e;

import static dev.slipway.lab.e2e.support.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.api.BackupStatus;
import dev.slipway.api.Condition;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdMember;
import dev.slipway.api.EtcdMemberStatus;
import dev.slipway.lab.e2e.support.Dev;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.RunningLab;
import dev.slipway.lab.e2e.support.TestMachine;
import dev.slipway.lab.e2e.support.Yaml;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Watches the etcd under the lab's own API server, as one would kubeadm's. Its one member is named lab. */
class ExternalEtcdIT extends EndToEnd {
    private static final Path PKI = RunningLab.ROOT.resolve(".lab/pki");

    private String name;

    @Test
    void showsAndBacksUpTheClusterAndKeepsTheMachineThatItNeeds() throws IOException {
        name = lab.name("watched");
        TestMachine host = lab.machineNamed("default", "lab").create().awaitReady();
        HasMetadata watched = lab.create("""
                apiVersion: slipway.dev/v1alpha1
                kind: EtcdCluster
                metadata: {name: %s}
                spec:
                  membership: External
                  external: {endpoints: ["https://%s"], clientSecretName: %1$s}
                  backup: {schedule: "0 0 1 1 *", s3: {bucket: backups, prefix: %1$s}}
                """.formatted(name, lab.setting("LAB_ETCD_ADDRESS")));
        lab.afterwards(() -> {
            if (cluster() != null) {
                lab.patch(watched, "spec: {deletionProtection: false}");
            }
        });
        awaitReason("InvalidSpec", "spec.external.clientSecretName");

        createClientSecret();
        awaitReason("Healthy", "1 of 1 voters");
        eventually(() -> {
            assertThat(member()).isNotNull();
            EtcdMemberStatus member = member().getStatus();
            assertThat(member.role()).isEqualTo(EtcdMemberStatus.Role.LEADER);
            assertThat(member.version()).startsWith("3.");
            assertThat(member.certificateExpiresAt()).isNotNull();
            assertThat(member.machineName()).isEqualTo("lab");
        });

        eventually(() -> assertThat(cluster().getStatus().backup())
                .isNotNull()
                .extracting(BackupStatus::lastBackupName)
                .isNotNull());
        assertThat(Dev.run("slipway", "backup", "verify", "s3://backups/" + name))
                .contains(": ok");
        assertThat(lab.operator().get("/metrics").body())
                .contains("slipway_etcd_backup_age_seconds{etcd_cluster=\"" + name);

        host.delete();
        awaitReason("DeletionHeld", "Machine lab", "0 of 1 voters");
        lab.kube().resource(watched).delete();
        awaitReason("DeletionProtected", "spec.deletionProtection");
        host.awaitReason("WaitingForHook");
        assertThat(host.hasLiveInstance()).isTrue();

        lab.patch(watched, "spec: {deletionProtection: false}");
        host.awaitGone();
        eventually(() -> assertThat(Stream.of(cluster(), member())).containsOnlyNulls());
    }

    /** With the key in the older form that kubeadm writes. */
    private void createClientSecret() throws IOException {
        ObjectNode secret = Yaml.parse("{apiVersion: v1, kind: Secret, metadata: {name: " + name + "}}");
        String key = Dev.program(List.of(
                "openssl",
                "pkey",
                "-traditional",
                "-in",
                PKI.resolve("apiserver-etcd-client.key").toString()));
        assertThat(key.lines().findFirst().orElseThrow()).matches("-----BEGIN (RSA|EC) PRIVATE KEY-----");
        secret.putObject("stringData")
                .put("ca.crt", Files.readString(PKI.resolve("etcd-ca.crt")))
                .put("tls.crt", Files.readString(PKI.resolve("apiserver-etcd-client.crt")))
                .put("tls.key", key);
        lab.create(secret);
    }

    private EtcdCluster cluster() {
        return lab.kube().resources(EtcdCluster.class).withName(name).get();
    }

    private EtcdMember member() {
        return lab.kube().resources(EtcdMember.class).withName(name + ".lab").get();
    }

    private void awaitReason(String reason, String... words) {
        eventually(
                () -> TestMachine.assertCondition(cluster().getStatus().conditions(), Condition.READY, reason, words));
    }
}
