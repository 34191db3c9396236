package dev.slipway.lab.e2e.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One more process of the lab's operator build, under the same ServiceAccount. */
public final class SideOperator extends OperatorProcess {
    private final Lab lab;
    private final String installation;
    private final URI apiServer;
    private final KubernetesClient admin;
    private final List<String> flags;
    private final Path log;
    private Process process;
    private int port;

    /** @param admin of the API server that it is to run against */
    SideOperator(Lab lab, String installation, URI apiServer, KubernetesClient admin, List<String> flags) {
        this.lab = lab;
        this.admin = admin;
        this.installation = installation;
        this.apiServer = apiServer;
        this.flags = flags;
        this.log = RunningLab.STATE.resolve(lab.name("operator") + ".log");
        lab.onFailure(this::logTail);
        lab.afterwards(this::kill);
    }

    /** Returns once it is ready. */
    public SideOperator start() throws IOException {
        return startFrom(RunningLab.STATE.resolve("dist/slipway"));
    }

    public SideOperator startFrom(Path home) throws IOException {
        port = Ports.free();
        String cloud = lab.cloudUrl().toString();
        ProcessBuilder builder = new ProcessBuilder(
                        "sh",
                        home.resolve("bin/slipway").toString(),
                        "run",
                        "--installation=" + installation,
                        "--namespaces=" + installation,
                        "--listen=" + url().getAuthority(),
                        "--aws-metadata-url=" + cloud)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
        builder.command().addAll(flags);
        // Nothing is inherited, so the SDKs can find no real account or cluster.
        builder.environment().keySet().retainAll(Set.of("PATH"));
        builder.environment()
                .putAll(Map.of(
                        "JAVA_HOME", System.getProperty("java.home"),
                        "KUBECONFIG", writeKubeconfig().toString(),
                        "AWS_ENDPOINT_URL", cloud,
                        "AWS_ACCESS_KEY_ID", "lab",
                        "AWS_SECRET_ACCESS_KEY", "lab",
                        "AWS_CONFIG_FILE", "/dev/null",
                        "AWS_SHARED_CREDENTIALS_FILE", "/dev/null",
                        "AWS_EC2_METADATA_DISABLED", "true",
                        "NO_GCE_CHECK", "true"));
        builder.environment().put("GOOGLE_APPLICATION_CREDENTIALS", "/dev/null");
        process = builder.start();
        Waits.eventually(() -> assertThat(get("/readyz").status()).as("/readyz").isEqualTo(200));
        return this;
    }

    public void kill() {
        if (process != null) {
            process.destroyForcibly().onExit().join();
        }
    }

    /** Sends SIGTERM, and waits for the process to end. */
    public void stop() {
        process.destroy();
        awaitExit();
    }

    public void awaitExit() {
        Waits.eventually(() -> assertThat(isAlive()).as("the operator runs").isFalse());
    }

    public void freeze() {
        signal("STOP");
        lab.afterwards(this::thaw);
    }

    public void thaw() {
        signal("CONT");
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    private void signal(String signal) {
        if (process.isAlive()) {
            Dev.program(List.of("sh", "-c", "kill -s " + signal + " " + process.pid()));
        }
    }

    private Path writeKubeconfig() throws IOException {
        String token = admin.serviceAccounts()
                .inNamespace("slipway-system")
                .withName("slipway")
                .tokenRequest()
                .getStatus()
                .getToken();
        Path file = Files.createTempFile(RunningLab.STATE, installation, ".conf");
        return Files.writeString(
                file, """
                apiVersion: v1
                kind: Config
                clusters: [{name: lab, cluster: {server: "%s", certificate-authority-data: "%s"}}]
                users: [{name: slipway, user: {token: "%s"}}]
                contexts: [{name: lab, context: {cluster: lab, user: slipway}}]
                current-context: lab
                """.formatted(apiServer, lab.kube().getConfiguration().getCaCertData(), token));
    }

    @Override
    URI url() {
        return URI.create("http://127.0.0.1:" + port);
    }

    @Override
    Path logFile() {
        return log;
    }
}
