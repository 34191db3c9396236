package dev.slipway.lab.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.lab.admin.InstanceSummary;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.TestEtcd;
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
}
