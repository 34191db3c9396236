package dev.slipway.target.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.kube.StaleException;
import dev.slipway.kube.cache.WatchProbe;
import dev.slipway.kube.client.Clients;
import dev.slipway.kube.client.ServerClock;
import dev.slipway.route.Route;
import dev.slipway.target.ClusterInfo;
import dev.slipway.target.Discovery;
import dev.slipway.target.DiscoveryOverrides;
import dev.slipway.target.Target;
import dev.slipway.target.connection.Connector;
import dev.slipway.target.connection.Kubeconfig;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Base64;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Gives each cluster its own client, caches and watch probe. They do not affect the operator's liveness probe. */
public final class ApiConnector implements Connector {
    private static final Duration FILL_WITHIN = Duration.ofMinutes(2);
    private static final Duration PROBE_EVERY = Duration.ofSeconds(20);

    private final InstantSource clock;
    private final Route route;

    public ApiConnector(InstantSource clock, Route route) {
        this.clock = clock;
        this.route = route;
    }

    @Override
    public Session open(Kubeconfig kubeconfig, DiscoveryOverrides overrides, Executor executor) {
        // The client has a clock of its own, because another cluster's time must not move this operator's deadlines.
        KubernetesClient client = Clients.create(configOf(kubeconfig), new ServerClock(InstantSource.system()), route);
        try {
            long listed = revision(client);
            // The probe can share the client, because the listing before each probe finds any silent connection.
            WatchProbe probe = new WatchProbe(client);
            Discovery discovery = new ApiDiscovery(client, overrides, kubeconfig.server(), clock);
            Target target = ApiTarget.start(client, discovery, clock, probe, executor)
                    .orTimeout(FILL_WITHIN.toSeconds(), TimeUnit.SECONDS)
                    .join();
            return new ApiSession(client, target, probe, listed);
        } catch (RuntimeException e) {
            client.close();
            if (e instanceof CompletionException) {
                throw e.getCause() instanceof KubernetesClientException cause
                        ? cause
                        : new KubernetesClientException("the caches were not filled", e);
            }
            throw e;
        }
    }

    /** Starts from an empty Config, because fabric8's readers would add the operator's environment and service account. */
    public static Config configOf(Kubeconfig kubeconfig) {
        ConfigBuilder config = new ConfigBuilder(Config.empty())
                .withMasterUrl(kubeconfig.server())
                .withNamespace("default")
                .withConnectionTimeout(5_000)
                .withCaCertData(base64(kubeconfig.caPem()))
                .withHttpsProxy(kubeconfig.proxy())
                .withOauthToken(kubeconfig.token());
        Kubeconfig.ClientCertificate certificate = kubeconfig.certificate();
        if (certificate != null) {
            config.withClientCertData(base64(certificate.pem()))
                    .withClientKeyData(base64(certificate.keyPem()))
                    .withClientKeyAlgo(certificate.algorithm());
        }
        return config.build();
    }

    private static @Nullable String base64(@Nullable String text) {
        return text == null ? null : Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
    }

    /** This is a consistent read, so it also proves that etcd answers. */
    private static long revision(KubernetesClient client) {
        return Long.parseLong(client.nodes()
                .list(new ListOptionsBuilder().withLimit(1L).build())
                .getMetadata()
                .getResourceVersion());
    }

    private final class ApiSession implements Session {
        private final KubernetesClient client;
        private final Target target;
        private final WatchProbe probe;
        private long listed;
        private Instant probedAt = clock.instant();

        ApiSession(KubernetesClient client, Target target, WatchProbe probe, long listed) {
            this.client = client;
            this.target = target;
            this.probe = probe;
            this.listed = listed;
        }

        @Override
        public Target target() {
            return target;
        }

        @Override
        public ClusterInfo check() {
            long before = listed;
            listed = revision(client);
            if (listed < before) {
                throw new StaleException("its etcd has gone back to an earlier revision");
            }
            if (clock.instant().isAfter(probedAt.plus(PROBE_EVERY))) {
                probedAt = clock.instant();
                probe.check();
                probe.problem().ifPresent(problem -> {
                    throw new StaleException(problem);
                });
            }
            return target.discovery().info();
        }

        @Override
        public void close() {
            client.close();
        }
    }
}
