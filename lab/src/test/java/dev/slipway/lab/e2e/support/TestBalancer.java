package dev.slipway.lab.e2e.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.EndpointSpec;
import dev.slipway.lab.LabEndpoints;
import dev.slipway.lab.admin.BalancerSummary;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;

/** One of the lab's load balancers, for one test alone. Take it before making what uses it, so that it is given back last. */
public final class TestBalancer {
    private static final String FOR_SAMPLES = "api-1";

    private final Lab lab;
    private final BalancerSummary taken;
    private int proxyPort;

    private TestBalancer(Lab lab, BalancerSummary taken) {
        this.lab = lab;
        this.taken = taken;
    }

    /** The one that samples/cluster/ names. */
    public static TestBalancer ofTheSamples(Lab lab) {
        return new TestBalancer(
                lab,
                lab.cloud().balancers().stream()
                        .filter(balancer -> balancer.cloud().equals("aws")
                                && balancer.name().equals(FOR_SAMPLES))
                        .findFirst()
                        .orElseThrow());
    }

    public static TestBalancer take(Lab lab) {
        return take(lab, "aws");
    }

    public static TestBalancer take(Lab lab, String cloud) {
        for (BalancerSummary balancer : lab.cloud().balancers()) {
            if (balancer.cloud().equals(cloud)
                    && !balancer.name().equals(FOR_SAMPLES)
                    && balancer.members().isEmpty()
                    && claim(lab, balancer)) {
                var mine = new TestBalancer(lab, balancer);
                lab.onFailure(() -> "the balancer at " + mine.host() + " has " + mine.members());
                return mine;
            }
        }
        throw new AssertionError("every " + cloud + " balancer of the lab is taken; ./dev down frees them");
    }

    /** By a file, since tests in other processes may share the lab. */
    private static boolean claim(Lab lab, BalancerSummary balancer) {
        try {
            Path claim = Files.createFile(RunningLab.STATE.resolve("balancer-" + balancer.address() + ".taken"));
            lab.afterwards(() -> assertThat(claim.toFile().delete()).isTrue());
            return true;
        } catch (FileAlreadyExistsException e) {
            return false;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public String host() {
        return taken.address();
    }

    public EndpointSpec spec() {
        return LabEndpoints.of(taken);
    }

    /** One line, for {@code spec.controlPlane.endpoint}. */
    public String endpoint() {
        return lab.kube().getKubernetesSerialization().asJson(spec());
    }

    /** The names of the Machines that are registered, sorted. */
    public List<String> members() {
        return lab.cloud().balancers().stream()
                .filter(balancer -> balancer.address().equals(host()))
                .findFirst()
                .orElseThrow()
                .members();
    }

    public KubernetesClient client(String cluster) {
        return client("default", cluster);
    }

    /** Goes through this balancer as the Cluster's administrator, and retries nothing. It is closed after the test. */
    public KubernetesClient client(String namespace, String cluster) {
        Secret secret = lab.kube()
                .secrets()
                .inNamespace(namespace)
                .withName(cluster + "-kubeconfig")
                .require();
        Config config = Config.fromKubeconfig(
                new String(Base64.getDecoder().decode(secret.getData().get("value")), UTF_8));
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

    /** Of an HTTP proxy on loopback, whose every CONNECT leads to this balancer. */
    public synchronized int proxyPort() {
        if (proxyPort == 0) {
            try {
                proxyPort = startProxy();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return proxyPort;
    }

    private int startProxy() throws IOException {
        int port = Ports.free();
        Process proxy = new ProcessBuilder(
                        "socat",
                        "TCP-LISTEN:" + port + ",bind=127.0.0.1,reuseaddr,fork,nodelay,backlog=64",
                        "EXEC:lab/host/tunnel %s %s %d,nofork"
                                .formatted(lab.setting("LAB_NETWORK"), host(), EndpointSpec.MACHINE_PORT))
                .directory(RunningLab.ROOT.toFile())
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        lab.afterwards(() -> {
            proxy.descendants().forEach(ProcessHandle::destroy);
            proxy.destroy();
        });
        Waits.eventually(() -> assertThat(RunningLab.read(Path.of("/proc/net/tcp")))
                .contains("0100007F:%04X 00000000:0000 0A".formatted(port)));
        return port;
    }
}
