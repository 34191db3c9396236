package dev.slipway.lab.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.lab.e2e.support.Dev;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.TestBalancer;
import dev.slipway.lab.e2e.support.TestCluster;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class ClusterCascadeIT extends EndToEnd {
    private static final String SPEC = "{controlPlane: {replicas: 1}, deletionProtection: %s}";

    @Test
    void aClusterWithTheLongestNameIsBuiltAndOutlivesAnOrphaningAndAProtectedForegroundDeletion() {
        String name = (lab.name("cluster") + "x".repeat(48)).substring(0, 48);
        TestCluster cluster = new TestCluster(lab, name, TestBalancer.take(lab));
        cluster.create(SPEC.formatted(false)).awaitReady(List.of());

        Dev.run("kubectl", "delete", "clusters.slipway.dev", name, "--cascade=orphan");
        assertThat(cluster.etcd().isMarkedForDeletion()).isFalse();
        cluster.create(SPEC.formatted(true)).awaitReady(List.of());

        Dev.run("kubectl", "delete", "clusters.slipway.dev", name, "--cascade=foreground", "--wait=false");
        cluster.awaitReason("DeletionProtected");
        TestCluster.eventually(
                () -> assertThat(cluster.client().nodes().list().getItems()).hasSize(1));
        assertThat(cluster.everLaunched()).hasSize(1);
    }
}
