package dev.slipway.lab.e2e.support;

import static dev.slipway.lab.e2e.support.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A second, empty API server with Slipway installed, as after the loss of the first. It has the lab's CA and no controllers. */
public final class SpareApiServer {
    private final Lab lab;
    private final URI url;
    private final KubernetesClient kube;

    public SpareApiServer(Lab lab) throws IOException {
        this(lab, Files.createTempDirectory(RunningLab.STATE, "spare"));
        kubectl("apply", "--server-side", "-f", "crds", "-f", "deploy/rbac", "-f", "lab/host/kubeadm.yaml");
        eventually(() -> kubectl("wait", "--for=condition=Established", "-f", "crds"));
        restore(lab.kube()
                .configMaps()
                .inNamespace("kube-public")
                .withName("cluster-info")
                .get());
    }

    private SpareApiServer(Lab lab, Path home) throws IOException {
        this.lab = lab;
        Path pki = RunningLab.STATE.resolve("pki");
        String etcd = "http://127.0.0.1:" + Ports.free();
        String peer = "http://127.0.0.1:" + Ports.free();
        url = URI.create("https://127.0.0.1:" + Ports.free());
        start(
                home,
                List.of(
                        "etcd",
                        "--data-dir=" + home.resolve("etcd"),
                        "--listen-client-urls=" + etcd,
                        "--advertise-client-urls=" + etcd,
                        "--listen-peer-urls=" + peer,
                        "--initial-advertise-peer-urls=" + peer,
                        "--initial-cluster=default=" + peer));
        start(
                home,
                List.of(
                        "kube-apiserver",
                        "--bind-address=127.0.0.1",
                        "--advertise-address=127.0.0.1",
                        "--secure-port=" + url.getPort(),
                        "--endpoint-reconciler-type=none",
                        "--etcd-servers=" + etcd,
                        "--authorization-mode=Node,RBAC",
                        "--tls-cert-file=" + pki.resolve("apiserver.crt"),
                        "--tls-private-key-file=" + pki.resolve("apiserver.key"),
                        "--client-ca-file=" + pki.resolve("ca.crt"),
                        "--service-cluster-ip-range=10.96.0.0/12",
                        "--service-account-issuer=https://kubernetes.default.svc.cluster.local",
                        "--service-account-key-file=" + pki.resolve("sa.pub"),
                        "--service-account-signing-key-file=" + pki.resolve("sa.key")));
        Config config = RunningLab.adminConfig();
        config.setMasterUrl(url + "/");
        kube = new KubernetesClientBuilder().withConfig(config).build();
        lab.afterwards(kube::close);
        eventually(() -> assertThatCode(
                        () -> assertThat(kube.namespaces().list().getItems()).hasSize(4))
                .doesNotThrowAnyException());
    }

    /** One with nothing installed. */
    public static SpareApiServer empty(Lab lab) throws IOException {
        return new SpareApiServer(lab, Files.createTempDirectory(RunningLab.STATE, "spare"));
    }

    /** Writes an administrator's kubeconfig. */
    public Path kubeconfig() throws IOException {
        return Files.writeString(
                Files.createTempFile(RunningLab.STATE, "spare", ".conf"),
                RunningLab.read(RunningLab.STATE.resolve("kubeconfig"))
                        .replace(lab.setting("LAB_API_URL"), url.toString()));
    }

    public KubernetesClient kube() {
        return kube;
    }

    URI url() {
        return url;
    }

    /** Creates an exported object as a backup tool would: with no UID, owner or status. */
    public void restore(HasMetadata exported) {
        ObjectNode manifest = kube.getKubernetesSerialization().convertValue(exported, ObjectNode.class);
        manifest.remove("status");
        manifest.withObject("/metadata").retain("name", "namespace", "labels", "annotations", "finalizers");
        kube.resource(lab.resource(manifest)).create();
    }

    private void kubectl(String... arguments) {
        Dev.run(Stream.concat(Stream.of("kubectl", "--server=" + url), Stream.of(arguments))
                .toArray(String[]::new));
    }

    private void start(Path home, List<String> command) throws IOException {
        Process process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(home.resolve(command.get(0) + ".log").toFile())
                .start();
        lab.afterwards(() -> process.destroyForcibly().onExit().join());
    }
}
