package dev.slipway.lab.e2e;

import static dev.slipway.lab.e2e.support.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.MachinePhase;
import dev.slipway.lab.e2e.support.Dev;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.Lab;
import dev.slipway.lab.e2e.support.TestMachine;
import java.time.Duration;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** Real instances whose boots go wrong, side by side, since each is late only after a minute and a half. */
@Order(1)
class BrokenBootsIT extends EndToEnd {
    @Test
    void eachShowsItsCauseInKubectlDescribe() {
        lab.assumeRealInstances();
        String secret = lab.name("secret");
        lab.create("{apiVersion: v1, kind: Secret, metadata: {name: %s}, stringData: {env: 'SHARE=s3cr3t-share'}}"
                .formatted(secret));
        TestMachine script = machineOf("""
                files: [{path: /etc/share.env, contentFrom: {secretKeyRef: {name: %s, key: env}}}]
                scripts: {beforeJoin: '. /etc/share.env; echo "cannot mount $SHARE"; exit 32'}
                """.formatted(secret));
        TestMachine checksum = machineOf("""
                aws: {image: {id: ami-0a000000000000002}}
                downloads: {kubernetesMirror: "http://127.0.0.1:8000"}
                files:
                  - {path: /srv/v1.34.3/bin/linux/amd64/kubelet, content: truncated}
                  - {path: /srv/v1.34.3/bin/linux/amd64/kubelet.sha256, content: "%s"}
                scripts: {beforeSetup: "systemctl -q is-active mirror || systemd-run -u mirror busybox httpd -f -p 127.0.0.1:8000 -h /srv"}
                """.formatted("0a".repeat(32))
                .replace("amd64", System.getProperty("os.arch").replace("aarch64", "arm64")));
        TestMachine unreachable = machineOf("scripts: {beforeJoin: 'iptables -A OUTPUT -p tcp --dport 6443 -j DROP'}");
        TestMachine kubelet = machineOf("kubelet: {config: {featureGates: {NoSuchGate: true}}}");

        assertDescribed(script, "before-join failed with exit code 32", "cannot mount [redacted]");
        assertDescribed(checksum, "kubelet-binary failed", "checksum mismatch for http://127.0.0.1:8000/");
        assertDescribed(unreachable, "join failed", "cannot reach the API server at https://10.77.0.1:6443");
        assertDescribed(kubelet, "join failed", "unrecognized feature gate: NoSuchGate");

        script.awaitStalled("BootstrapFailed", "exit code 32");
        assertThat(script.status().phase()).isEqualTo(MachinePhase.BOOTING);
        assertThat(Dev.run("slipway", "console", "--namespace=default", script.name()))
                .contains("slipway: step=before-join event=fail exit=32")
                .doesNotContain("s3cr3t");
    }

    private TestMachine machineOf(String changes) {
        String image = changes.contains("aws:") ? "" : "aws: {image: {id: " + Lab.REAL_IMAGE + "}}\n";
        return lab.machine().createOf(lab.nodeClass(image + changes));
    }

    private static void assertDescribed(TestMachine machine, String step, String cause) {
        eventually(
                Duration.ofSeconds(90),
                () -> assertThat(machine.status().toString()).contains(step, cause));
        eventually(() -> assertThat(Dev.run("kubectl", "describe", "machine", machine.name())
                        .split("\nEvents:", 2))
                .as("the status, and the events")
                .hasSize(2)
                .allSatisfy(part -> assertThat(part).contains(step, cause)));
    }
}
