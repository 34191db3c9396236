package dev.slipway.lab.e2e.laptop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.MachineSpec;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.TestCluster;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.util.Base64;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** The shortest way from a laptop to a cluster that manages itself, and back. */
@Order(1)
class CreateAndDestroyIT extends EndToEnd {
    @Test
    void aClusterWithNoNetworkAddOnLaunchesItsOwnWorkerAndIsDestroyed() {
        Laptop laptop = Laptop.direct(lab);
        var cluster = new SelfManagedCluster(
                lab, laptop, Manifests.aws(lab).workers(1).withoutCni());

        cluster.create();

        assertThat(laptop.filesWithKeys()).containsExactly(cluster.kubeconfig());
        assertThat(laptop.processes()).isEmpty();
        assertThat(cluster.operatorPods()).singleElement().matches(Readiness::isPodReady);
        assertThat(cluster.leaderMachine().getSpec().role()).isEqualTo(MachineSpec.Role.CONTROL_PLANE);
        TestCluster.eventually(
                () -> assertThat(cluster.client().nodes().list().getItems()).hasSize(2));
        assertThat(cluster.client().nodes().list().getItems()).noneMatch(Readiness::isNodeReady);
        assertThat(cluster.everLaunched()).hasSize(2).hasSameSizeAs(cluster.instances());
        assertThat(cluster.client().secrets().inAnyNamespace().list().getItems())
                .as("the Secrets, none of which may have the laptop's cloud key")
                .flatMap(secret -> secret.getData().values())
                .noneMatch(
                        value -> new String(Base64.getDecoder().decode(value), UTF_8).contains("only-on-the-laptop"));

        cluster.destroy(laptop);

        assertThat(laptop.filesWithKeys()).isSubsetOf(cluster.kubeconfig());
    }
}
