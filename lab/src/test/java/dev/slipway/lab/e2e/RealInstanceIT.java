package dev.slipway.lab.e2e;

import static dev.slipway.lab.e2e.support.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.lab.e2e.support.AuditLog;
import dev.slipway.lab.e2e.support.Dev;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.Lab;
import dev.slipway.lab.e2e.support.TestMachine;
import dev.slipway.lab.e2e.support.Workloads;
import io.fabric8.kubernetes.api.model.HasMetadata;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** The rendered user data, run by a real cloud-init, starting a real containerd and kubelet. */
@Order(1)
class RealInstanceIT extends EndToEnd {
    @BeforeEach
    void needsRealInstances() {
        lab.assumeRealInstances();
    }

    @Test
    void theQuickstartGivesALockedDownKubeletThatRunsPodsAndLeavesNothing() {
        TestMachine machine = lab.machine().create("spec: {nodeClassName: lab}").awaitReady();
        assertThat(machine.onlyInstance().real()).isTrue();
        String pod = new Workloads(lab, machine).pod();
        eventually(() -> assertThat(Dev.run("kubectl", "logs", pod)).contains("hello"));

        assertThat(Dev.run(
                        "exec", machine.name(), "curl", "-sk", "-w", " %{http_code}", "https://127.0.0.1:10250/pods"))
                .endsWith("Unauthorized 401");
        assertThat(Dev.run("exec", machine.name(), "sh", "-c", "cat /proc/net/tcp*"))
                .contains(":%04X ".formatted(10250))
                .doesNotContain(":%04X ".formatted(10255));

        AuditLog audit = AuditLog.fromNow();
        machine.delete().awaitGone();
        assertThat(audit.writes()).anyMatch(write -> write.uri().contains(pod + "/eviction") && write.code() == 201);
        assertThat(lab.kube().pods().withName(pod).get()).isNull();
    }

    @Test
    void aStockImageDownloadsTheWantedKubeletAndTheCniPlugins() {
        HasMetadata stock = lab.nodeClass("aws: {image: {id: " + Lab.STOCK_IMAGE + "}}");
        TestMachine machine = lab.machine()
                .create("spec: {nodeClassName: %s, kubernetesVersion: 1.33.4}"
                        .formatted(stock.getMetadata().getName()))
                .awaitReady();

        assertThat(machine.node().getStatus().getNodeInfo().getKubeletVersion()).isEqualTo("v1.33.4");
        assertThat(Dev.run("exec", machine.name(), "ls", "/opt/slipway/kubernetes/v1.33.4", "/opt/cni/bin"))
                .contains("kubelet", "bridge");
        new Workloads(lab, machine).pod();
    }
}
