package dev.slipway.lab.e2e.laptop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.lab.e2e.hosts.ServerState;
import dev.slipway.lab.e2e.hosts.TestServer;
import dev.slipway.lab.e2e.support.EndToEnd;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Each cluster is made and destroyed through a jump host. Its worker shows that the operator in it can use the provider. */
@Tag("long")
@Execution(ExecutionMode.SAME_THREAD)
class CreateOnOtherProvidersIT extends EndToEnd {
    @Test
    void hostsWithAVirtualIp() {
        List<TestServer> servers =
                Stream.generate(() -> new TestServer(lab)).limit(4).toList();
        List<ServerState> before = servers.stream().map(ServerState::new).toList();

        createAndDestroy(
                Laptop.behindJumpHost(lab), Manifests.hosts(lab, servers).controlPlane(3), 4);

        before.forEach(ServerState::assertRestored);
    }

    @Test
    void incusWithAVirtualIp() {
        createAndDestroy(Laptop.behindJumpHost(lab), Manifests.incus(lab), 2);
    }

    @Test
    void gce() {
        createAndDestroy(Laptop.behindJumpHost(lab), Manifests.gce(lab), 2);
    }

    @Test
    void azure() {
        createAndDestroy(Laptop.behindJumpHost(lab), Manifests.azure(lab), 2);
    }

    private void createAndDestroy(Laptop laptop, Manifests manifests, int machines) {
        var cluster = new SelfManagedCluster(lab, laptop, manifests.workers(1));

        cluster.create();

        assertThat(cluster.client().nodes().list().getItems()).hasSize(machines);
        cluster.awaitReady();
        assertThat(manifests.instances().running()).hasSize(machines);
        assertThat(laptop.filesWithKeys())
                .filteredOn(file -> !file.startsWith(cluster.directory() + "/"))
                .containsExactly(cluster.kubeconfig());

        cluster.destroy(laptop);
    }
}
