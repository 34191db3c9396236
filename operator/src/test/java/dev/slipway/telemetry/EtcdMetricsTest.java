package dev.slipway.telemetry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.EtcdCluster;
import dev.slipway.sim.Yaml;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class EtcdMetricsTest {
    @Test
    void followsTheStatusAndDropsADeletedCluster() {
        var meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        List<EtcdCluster> clusters = new ArrayList<>(
                List.of(
                        Yaml.read(
                                EtcdCluster.class,
                                "{metadata: {name: main, namespace: a}, status: {failureTolerance: -1, caExpiresAt: '1970-01-01T00:01:00Z'}}")));
        EtcdMetrics metrics = new EtcdMetrics(meters, () -> clusters, List::of);
        metrics.refresh();
        assertThat(meters.scrape())
                .contains(
                        "slipway_etcd_quorum_margin{etcd_cluster=\"main\",namespace=\"a\"} -1.0",
                        "slipway_etcd_ca_expiry_timestamp_seconds{etcd_cluster=\"main\",namespace=\"a\"} 60.0")
                .doesNotContain("slipway_etcd_voters{");
        clusters.clear();
        metrics.refresh();
        assertThat(meters.scrape()).doesNotContain("main");
    }
}
