package dev.slipway.lab.e2e.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.slipway.lab.admin.LabCloud;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;

/** What {@code ./dev up} left in {@code .lab/}. */
public final class RunningLab {
    public static final Path ROOT = Path.of("..").toAbsolutePath().normalize();
    static final Path STATE = ROOT.resolve(".lab");

    private static RunningLab shared;

    final Properties env = new Properties();
    /** Null in a bare lab. */
    final KubernetesClient kube;

    final LabCloud cloud;

    private RunningLab() throws IOException {
        env.load(new StringReader(Files.readString(STATE.resolve("env"))));
        kube = isBare()
                ? null
                : new KubernetesClientBuilder().withConfig(adminConfig()).build();
        cloud = new LabCloud(url("LAB_CLOUD_URL"));
    }

    static synchronized RunningLab get() {
        assumeTrue(isBare() || Files.exists(STATE.resolve("operator.log")), "needs a running lab: ./dev up --empty");
        try {
            if (shared == null) {
                shared = new RunningLab();
            }
            return shared;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Such a lab has no API server and no operator. */
    public static boolean isBare() {
        return Files.exists(STATE.resolve("bare"));
    }

    static Config adminConfig() {
        Config config = Config.fromKubeconfig(STATE.resolve("kubeconfig").toFile());
        config.setHttpProxy(null);
        config.setHttpsProxy(null);
        config.setNamespace("default");
        config.setRequestTimeout(60_000);
        return config;
    }

    URI url(String variable) {
        return URI.create(env.getProperty(variable));
    }

    public static String pki(String file) {
        return read(STATE.resolve("pki").resolve(file));
    }

    public static String read(Path file) {
        try {
            return new String(Files.readAllBytes(file), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
