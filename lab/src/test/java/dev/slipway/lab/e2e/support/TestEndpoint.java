package dev.slipway.lab.e2e.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.EndpointSpec;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;

/** A built Cluster's endpoint in the lab's network. */
public abstract class TestEndpoint {
    final Lab lab;
    private int proxyPort;

    TestEndpoint(Lab lab) {
        this.lab = lab;
    }

    /** Takes an address until the test ends. By a file, since tests in other processes may share the lab. */
    public static boolean claim(Lab lab, String address) {
        try {
            Path claim = Files.createFile(RunningLab.STATE.resolve(address + ".taken"));
            lab.afterwards(() -> assertThat(claim.toFile().delete()).isTrue());
            return true;
        } catch (FileAlreadyExistsException e) {
            return false;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public abstract String host();

    public abstract EndpointSpec spec();

    /** Asserts that it may lead to these Machines, and to no other. */
    public abstract void assertMembers(List<String> machines);

    /** One line, for {@code spec.controlPlane.endpoint}. */
    public String endpoint() {
        return new KubernetesSerialization().asJson(spec());
    }

    public KubernetesClient client(String cluster) {
        return client("default", cluster);
    }

    /** Goes through this endpoint as the Cluster's administrator, and retries nothing. It is closed after the test. */
    public KubernetesClient client(String namespace, String cluster) {
        Secret secret = lab.kube()
                .secrets()
                .inNamespace(namespace)
                .withName(cluster + "-kubeconfig")
                .require();
        return clientWith(new String(Base64.getDecoder().decode(secret.getData().get("value")), UTF_8));
    }

    /** As {@link #client}, with the text of a kubeconfig. */
    public KubernetesClient clientWith(String kubeconfig) {
        Config config = Config.fromKubeconfig(kubeconfig);
        config.setHttpProxy(null);
        config.setHttpsProxy("http://127.0.0.1:" + proxyPort());
        config.setNoProxy(new String[0]);
        config.setNamespace("default");
        config.setRequestRetryBackoffLimit(0);
        config.setRequestTimeout(30_000);
        KubernetesClient client =
                new KubernetesClientBuilder().withConfig(config).build();
        lab.afterwards(client::close);
        return client;
    }

    /** Of an HTTP proxy on loopback, whose every CONNECT leads to this endpoint. */
    public synchronized int proxyPort() {
        if (proxyPort == 0) {
            proxyPort = Ports.serve(
                    lab,
                    "lab/host/tunnel %s %s %d"
                            .formatted(lab.setting("LAB_NETWORK"), host(), EndpointSpec.MACHINE_PORT));
        }
        return proxyPort;
    }
}
