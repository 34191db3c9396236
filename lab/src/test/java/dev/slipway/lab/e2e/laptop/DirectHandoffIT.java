package dev.slipway.lab.e2e.laptop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.lab.e2e.support.Dev;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.TestCluster;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** While one machine waits for its handoff, {@code create} is killed and the machine reboots. Each test has another format. */
@Tag("long")
@Execution(ExecutionMode.SAME_THREAD)
class DirectHandoffIT extends EndToEnd {
    private static final String WAITING = "to claim its handoff";

    @Test
    void gceWithAShellScriptAfterTheJumpHostWasForgotten() {
        Laptop laptop = Laptop.behindJumpHost(lab);
        Manifests manifests = Manifests.gce(lab).nodeClass("bootstrapFormat: Shell");
        var cluster = new SelfManagedCluster(lab, laptop, manifests);

        laptop.startShell("exec slipway create -f %s --kubeconfig-out %s"
                        .formatted(cluster.directory(), cluster.kubeconfig()))
                .awaitOutput("port 2379 of .* does not answer .* firewall, or use --jump-host")
                .kill();

        rebootAndCarryOn(cluster, manifests);
    }

    @Test
    void azureWithIgnition() {
        interrupt(Laptop.direct(lab), Manifests.azure(lab).nodeClass("bootstrapFormat: Ignition"));
    }

    @Test
    void incusWithCloudInit() {
        interrupt(Laptop.direct(lab), Manifests.incus(lab));
    }

    private void interrupt(Laptop laptop, Manifests manifests) {
        var cluster = new SelfManagedCluster(lab, laptop, manifests);

        cluster.startCreate().awaitOutput(WAITING).kill();

        rebootAndCarryOn(cluster, manifests);
    }

    private static void rebootAndCarryOn(SelfManagedCluster cluster, Manifests manifests) {
        List<String> launched = manifests.instances().running();
        assertThat(launched).hasSize(1);
        String machine = launched.get(0);
        TestCluster.eventually(() -> on(machine, "test -p /run/slipway/from-laptop"));
        on(
                machine,
                "touch /run/first-boot && systemd-run --on-active=1 --timer-property=AccuracySec=1ms systemctl reboot");
        TestCluster.eventually(() -> on(machine, "test ! -e /run/first-boot -a -p /run/slipway/from-laptop"));

        cluster.create();

        cluster.awaitReady();
        assertThat(manifests.instances().running()).isEqualTo(launched);
        assertThat(on(machine, "cat /proc/[0-9]*/comm 2>/dev/null; ls /var/lib/slipway/handoff")
                        .lines())
                .contains("etcd", "received")
                .doesNotContain("openssl", "key");
    }

    private static String on(String machine, String script) {
        return Dev.run("exec", machine, "sh", "-c", script);
    }
}
