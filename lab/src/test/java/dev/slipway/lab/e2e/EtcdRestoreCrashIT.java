package dev.slipway.lab.e2e;

import static dev.slipway.lab.e2e.support.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.BackupStatus;
import dev.slipway.api.EtcdRestore;
import dev.slipway.api.EtcdRestoreStatus;
import dev.slipway.lab.e2e.support.Dev;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.TestEtcd;
import dev.slipway.lab.fault.Fault;
import dev.slipway.lab.fault.FaultKind;
import dev.slipway.lab.fault.FaultStatus;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** Restores real etcd while the operator is killed at each stage. */
@Tag("long")
@Isolated
class EtcdRestoreCrashIT extends EndToEnd {
    private TestEtcd etcd;

    @Test
    void aBackupAndARestoreOfAHealthyClusterSurviveTheOperatorsDeath() {
        etcd = new TestEtcd(lab);
        etcd.create("{replicas: 1, backup: {s3: {bucket: backups, prefix: %s}}}".formatted(etcd.name()));
        String old = etcd.awaitReady(1).machineNames()[0];
        Dev.run(
                "exec",
                old,
                "sh",
                "-c",
                "for i in $(seq 12); do head -c 700000 /dev/urandom | base64 | /etc/etcd/etcdctl put big/$i; done");
        etcd.etcdctl("put", "colour", "green");

        long aborts = lab.cloud().calls("AbortMultipartUpload");
        FaultStatus held = lab.inject(Fault.of(FaultKind.HOLD_AFTER).onAction("UploadPart"));
        etcd.patch("metadata: {annotations: {slipway.dev/backup-request: one}}");
        lab.awaitHits(held, 1);
        lab.operator().kill();
        lab.cloud().clear(held);
        lab.operator().start();
        eventually(() -> assertThat(etcd.status().backup())
                .extracting(BackupStatus::lastRequest)
                .isEqualTo("one"));
        assertThat(lab.cloud().calls("AbortMultipartUpload")).isEqualTo(aborts + 1);

        etcd.etcdctl("put", "colour", "a mistake");
        held = lab.inject(Fault.of(FaultKind.HOLD_BEFORE).onAction("StopInstances"));
        lab.create("""
                apiVersion: slipway.dev/v1alpha1
                kind: EtcdRestore
                metadata: {name: %s}
                spec: {etcdClusterName: %1$s, replacesClusterID: "%s", snapshot: {backupName: %s}}
                """.formatted(
                etcd.name(), etcd.status().clusterID(), etcd.status().backup().lastBackupName()));
        lab.awaitHits(held, 1);
        lab.operator().kill();
        lab.cloud().drop();
        lab.cloud().clear(held);
        assertThat(etcd.machineNames()).containsExactly(old);
        lab.operator().start();

        awaitPhase(EtcdRestoreStatus.Phase.RESTORING);
        held = lab.inject(Fault.of(FaultKind.HOLD_BEFORE).onAction("TerminateInstances"));
        lab.operator().kill();
        lab.operator().start();

        awaitPhase(EtcdRestoreStatus.Phase.CLEANING_UP);
        lab.operator().kill();
        lab.cloud().drop();
        lab.cloud().clear(held);
        lab.operator().start();

        awaitPhase(EtcdRestoreStatus.Phase.COMPLETED);
        assertThat(etcd.awaitReady(1, old).etcdctl("get", "colour", "--print-value-only"))
                .isEqualTo("green\n");
        assertThat(lab.cloud().details())
                .filteredOn(instance -> String.valueOf(instance.machine()).startsWith(etcd.name()))
                .hasSize(2);
    }

    private void awaitPhase(EtcdRestoreStatus.Phase phase) {
        eventually(
                Duration.ofMinutes(2),
                () -> assertThat(lab.kube()
                                .resources(EtcdRestore.class)
                                .withName(etcd.name())
                                .get()
                                .getStatus())
                        .extracting(EtcdRestoreStatus::phase)
                        .isEqualTo(phase));
    }
}
