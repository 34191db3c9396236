package dev.slipway.lab.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.Machine;
import dev.slipway.api.MachineSet;
import dev.slipway.api.Names;
import dev.slipway.lab.e2e.support.Dev;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.TestEtcd;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** It holds up every worker's pass, so nothing else can run beside it. */
@Isolated
@Tag("long")
class BusyWorkersIT extends EndToEnd {
    private static final int POOLS = 120;

    @Test
    void aDeadEtcdIsReportedWhilePoolsStillWaitForTheirFirstPass() {
        TestEtcd etcd = new TestEtcd(lab).create("replicas: 1").awaitReady(1);
        Machine member = etcd.machines().get(0);
        lab.afterwards(
                () -> Dev.run("kubectl", "delete", "machinesets.slipway.dev", "--selector=busy", "--wait=false"));
        slowDownPoolStatuses(member);
        for (int pool = 0; pool < POOLS; pool++) {
            lab.kube().resource("""
                    apiVersion: slipway.dev/v1alpha1
                    kind: MachineSet
                    metadata: {name: busy-%d, labels: {busy: ""}}
                    spec: {replicas: 0, template: {spec: {nodeClassName: lab}}}
                    """.formatted(pool)).create();
        }

        Dev.run("exec", Names.of(member), "systemctl", "stop", "etcd");
        etcd.awaitReason("NoQuorum");

        assertThat(lab.kube()
                        .resources(MachineSet.class)
                        .withLabel("busy")
                        .list()
                        .getItems())
                .filteredOn(pool -> pool.getStatus().conditions().isEmpty())
                .hasSizeGreaterThan(POOLS / 4);
    }

    /** The webhook is a port on the test's own instance that never answers. */
    private void slowDownPoolStatuses(Machine host) {
        Dev.run(
                "exec",
                Names.of(host),
                "systemd-run",
                "python3",
                "-c",
                "import socket, time; port = socket.create_server(('', 8443), backlog=1000); time.sleep(900)");
        lab.create("""
                apiVersion: admissionregistration.k8s.io/v1
                kind: ValidatingWebhookConfiguration
                metadata: {name: %s}
                webhooks:
                  - name: slow.lab.slipway.dev
                    clientConfig: {url: "https://%s:8443"}
                    rules: [{apiGroups: [slipway.dev], apiVersions: ["*"], operations: [UPDATE], resources: [machinesets/status]}]
                    objectSelector: {matchLabels: {busy: ""}}
                    timeoutSeconds: 8
                    failurePolicy: Ignore
                    sideEffects: None
                    admissionReviewVersions: [v1]
                """.formatted(
                        lab.name("slow"), host.getStatus().addresses().get(0).address()));
    }
}
