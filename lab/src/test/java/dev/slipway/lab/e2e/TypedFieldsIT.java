package dev.slipway.lab.e2e;

import static dev.slipway.lab.e2e.support.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.api.MachinePhase;
import dev.slipway.lab.e2e.support.Dev;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.TestMachine;
import dev.slipway.lab.e2e.support.Yaml;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A class's scripts, registries and watchdogs, on real instances. */
@Order(1)
class TypedFieldsIT extends EndToEnd {
    private static final String REAL = "aws: {image: {id: ami-0a000000000000001}}\n";
    /** Asks for a login, notes it, and has no image. */
    private static final String REGISTRY = """
            import base64, http.server
            class Registry(http.server.BaseHTTPRequestHandler):
                def do_HEAD(self):
                    login = self.headers['Authorization']
                    if login:
                        with open('/srv/pulls', 'a') as log:
                            print(self.path.split('?')[0], base64.b64decode(login.split()[1]).decode(), file=log)
                    self.send_response(404 if login else 401)
                    self.send_header('WWW-Authenticate', 'Basic realm="lab"')
                    self.end_headers()
            http.server.ThreadingHTTPServer(('127.0.0.1', 5000), Registry).serve_forever()
            """;

    private TestMachine machine;

    @BeforeEach
    void needsRealInstances() {
        lab.assumeRealInstances();
    }

    @Test
    void aFailedAfterJoinScriptKeepsTheMachineFromReadyUntilItSucceeds() {
        machine = lab.machine().createOf(lab.nodeClass(REAL + "scripts: {afterJoin: 'test -e /srv/mended || exit 7'}"));

        machine.awaitReason("AfterJoinFailed", "spec.scripts.afterJoin", "exit 7");
        assertThat(machine.status().phase()).isEqualTo(MachinePhase.BOOTING);

        sh("touch /srv/mended; systemctl restart slipway-bootstrap");
        machine.awaitReady();
    }

    @Test
    void aPullTriesTheMirrorAndThenTheRegistryWithTheirLoginsFromASecret() {
        String secret = lab.name("logins");
        lab.create("""
                {apiVersion: v1, kind: Secret, metadata: {name: %s}, stringData: {mirror: "m:pa$s 'w'\\n", registry: "r:two"}}
                """.formatted(secret));
        ObjectNode spec = Yaml.parse(REAL + """
                containerd:
                  registries:
                    - {host: "127.0.0.1:5000", credentialsFrom: {secretKeyRef: {name: %1$s, key: mirror}}}
                    - host: localhost:5000
                      mirrors: ["http://127.0.0.1:5000/v2/cache"]
                      credentialsFrom: {secretKeyRef: {name: %1$s, key: registry}}
                files: [{path: /opt/registry.py}]
                units: [{name: registry.service, state: Enabled, content: "[Service]\\nExecStart=python3 /opt/registry.py"}]
                """.formatted(secret));
        spec.withObject("/files/0").put("content", REGISTRY);
        machine = lab.machine().createOf(lab.nodeClass(spec.toString())).awaitReady();

        lab.create("""
                {apiVersion: v1, kind: Pod, metadata: {name: %s},
                 spec: {nodeName: %s, automountServiceAccountToken: false, containers: [{name: main, image: "localhost:5000/app:1"}]}}
                """.formatted(lab.name("pod"), machine.name()));

        eventually(() -> assertThat(sh("cat /srv/pulls").lines())
                .containsSubsequence("/v2/cache/app/manifests/1 m:pa$s 'w'", "/v2/app/manifests/1 r:two"));
    }

    @Test
    @Tag("long")
    void theWatchdogsRestartAHungKubeletAndContainerd() {
        machine = lab.machine()
                .createOf(lab.nodeClass(REAL + "kubelet: {watchdog: true}\ncontainerd: {watchdog: true}"))
                .awaitReady();
        sh("systemctl start slipway-bootstrap");
        String processes = "systemctl show --value -p MainPID kubelet containerd | grep .";
        List<String> hung = sh(processes).lines().toList();

        sh("kill -STOP " + String.join(" ", hung));

        eventually(
                Duration.ofMinutes(2),
                () -> assertThat(sh(processes).lines()).doesNotContain("0").doesNotContainAnyElementsOf(hung));
    }

    private String sh(String script) {
        return Dev.run("exec", machine.name(), "bash", "-ec", script);
    }
}
