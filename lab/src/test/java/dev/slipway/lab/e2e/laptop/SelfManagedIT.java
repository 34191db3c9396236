package dev.slipway.lab.e2e.laptop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.MachineSpec;
import dev.slipway.api.Names;
import dev.slipway.lab.admin.InstanceDetail;
import dev.slipway.lab.e2e.support.ApiWriter;
import dev.slipway.lab.e2e.support.Dev;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.TestCluster;
import dev.slipway.lab.e2e.support.Waits;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** A cluster is made through a jump host, and then looks after itself with the laptop gone while a client writes to it. */
@Tag("long")
@Isolated
class SelfManagedIT extends EndToEnd {
    private static final String CONNECT = "timeout 2 bash -c ': </dev/tcp/%s/%d' && echo open || echo \"closed $?\"";
    private static final String TIMED_OUT = "closed 124\n";

    private SelfManagedCluster cluster;

    @Test
    void upgradesItselfAndRepairsItsLeadersMachineAndLosesNothing() throws InterruptedException {
        Laptop laptop = Laptop.behindJumpHost(lab);
        Manifests manifests = Manifests.aws(lab)
                .controlPlane(3)
                .workers(2)
                .version("1.33.4")
                .pool("template: {spec: {kubernetesVersion: 1.33.4}}");
        cluster = new SelfManagedCluster(lab, laptop, manifests);

        timed("Created", cluster::create);
        assertThat(cluster.client().nodes().list().getItems()).hasSize(5);
        cluster.awaitReady();
        assertThat(cluster.everLaunched())
                .as("instances, of which none was replaced")
                .hasSize(5);
        assertThat(laptop.filesWithKeys()).containsExactly(cluster.kubeconfig());
        assertThat(laptop.processes()).isEmpty();
        assertCutOff(laptop, manifests.endpoint().host());
        laptop.remove();

        ApiWriter writer = new ApiWriter(lab, cluster.client());
        timed("Upgraded", this::upgrade);
        timed("Repaired", this::loseTheLeader);
        System.out.println(writer.assertNothingWasLost());
        assertThat(cluster.everLaunched()).hasSize(5 + 5 + 1);

        Laptop another = Laptop.behindJumpHost(lab);
        timed("Destroyed", () -> cluster.destroy(another));
    }

    private void assertCutOff(Laptop laptop, String balancer) {
        String name = cluster.names(MachineSpec.Role.CONTROL_PLANE).get(0);
        InstanceDetail machine = lab.cloud().details(name).get(0);
        for (String address : List.of(balancer, machine.address())) {
            String connect = CONNECT.formatted(address, 6443);
            assertThat(laptop.shell(connect)).as("directly to %s", address).isEqualTo(TIMED_OUT);
            assertThat(laptop.shell("ssh jump bash <<'END'\n" + connect + "\nEND"))
                    .isEqualTo("open\n");
        }
        laptop.startShell("exec socat TCP-LISTEN:8080,fork /dev/null");
        Waits.eventually(() -> assertThat(laptop.shell(CONNECT.formatted(laptop.address(), 8080)))
                .isEqualTo("open\n"));
        for (String address : List.of(laptop.address(), laptop.routerAddress())) {
            assertThat(Dev.run("exec", name, "sh", "-c", CONNECT.formatted(address, 8080)))
                    .as("from a machine to %s", address)
                    .isEqualTo(TIMED_OUT);
        }
    }

    private void upgrade() {
        List<String> old = cluster.machines().stream().map(Names::of).toList();
        cluster.patch("spec: {kubernetesVersion: 1.34.3}");
        cluster.patchWorkers("spec: {template: {spec: {kubernetesVersion: 1.34.3}}}");
        cluster.awaitReady(old);
        TestCluster.eventually(() -> {
            assertThat(cluster.get().getStatus().kubernetesVersion()).isEqualTo("1.34.3");
            assertThat(cluster.client().nodes().list().getItems())
                    .map(node -> node.getStatus().getNodeInfo().getKubeletVersion())
                    .hasSize(5)
                    .containsOnly("v1.34.3");
        });
    }

    private void loseTheLeader() {
        String leader = Names.of(cluster.leaderMachine());
        lab.cloud().kill(leader);
        cluster.awaitReady(List.of(leader));
        assertThat(Names.of(cluster.leaderMachine())).isNotEqualTo(leader);
    }

    private static void timed(String done, Runnable step) {
        Instant began = Instant.now();
        step.run();
        System.out.println(
                done + " in " + Duration.between(began, Instant.now()).toSeconds() + " s");
    }
}
