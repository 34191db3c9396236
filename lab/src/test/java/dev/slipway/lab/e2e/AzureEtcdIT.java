package dev.slipway.lab.e2e;

import static dev.slipway.lab.e2e.support.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.BackupStatus;
import dev.slipway.api.Condition;
import dev.slipway.lab.admin.InstanceSummary;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.TestEtcd;
import dev.slipway.lab.e2e.support.TestMachine;
import dev.slipway.lab.fault.Fault;
import dev.slipway.lab.fault.FaultKind;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class AzureEtcdIT extends EndToEnd {
    @Test
    void aClusterFormsAcrossTheZonesAndTakesWrites() {
        TestEtcd etcd = new TestEtcd(lab)
                .create("template: {spec: {nodeClassName: lab-azure}}")
                .awaitReady(3);

        assertThat(etcd.instances())
                .extracting(InstanceSummary::zone)
                .containsExactlyInAnyOrder("westeurope-1", "westeurope-2", "westeurope-3");
        assertThat(etcd.etcdctl("put", "cloud", "azure")).contains("OK");
    }

    @Test
    void aMemberWhoseStartHasFailedIsKeptAndDoesNotHoldUpARestore() {
        TestEtcd etcd = new TestEtcd(lab);
        etcd.create("""
                replicas: 1
                template: {spec: {nodeClassName: lab-azure}}
                backup: {s3: {bucket: backups, prefix: %s}}
                """.formatted(etcd.name()));
        String old = etcd.awaitReady(1).machineNames()[0];
        etcd.etcdctl("put", "cloud", "azure");
        etcd.patch("metadata: {annotations: {slipway.dev/backup-request: now}}");
        eventually(() -> assertThat(etcd.status().backup())
                .isNotNull()
                .extracting(BackupStatus::lastRequest)
                .isEqualTo("now"));
        String backup = etcd.status().backup().lastBackupName();
        String id = etcd.status().clusterID();

        lab.inject(Fault.of(FaultKind.REPORT_STATE).onMachine(old).withCode("failed"));
        lab.cloud().stop(old);
        eventually(() -> TestMachine.assertCondition(
                etcd.machines().get(0).getStatus().conditions(), Condition.STALLED, "InstanceStopped"));
        lab.create("""
                apiVersion: slipway.dev/v1alpha1
                kind: EtcdRestore
                metadata: {name: %1$s}
                spec:
                  etcdClusterName: %1$s
                  replacesClusterID: "%2$s"
                  snapshot: {backupName: %3$s}
                """.formatted(etcd.name(), id, backup));

        assertThat(etcd.awaitReady(1, old).etcdctl("get", "cloud")).contains("azure");
    }
}
