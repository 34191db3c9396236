package dev.slipway.cli.operator;

import dev.slipway.api.ExceptionMessages;
import dev.slipway.kube.ApiErrors;
import dev.slipway.kube.cache.WatchProbe;
import dev.slipway.kube.client.Clients;
import dev.slipway.kube.client.ServerClock;
import dev.slipway.kube.runtime.ControllerManager;
import dev.slipway.telemetry.ProbeServer;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.time.InstantSource;
import java.util.Optional;
import java.util.TreeSet;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the controllers, and serves the probes and metrics, until the process is told to stop. */
final class OperatorProcess {
    private static final Logger log = LoggerFactory.getLogger(OperatorProcess.class);

    private final OperatorSettings settings;
    private final ServerClock clock = new ServerClock(InstantSource.system());
    private final PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final WatchProbe probe;
    private final KubernetesClient client;
    private volatile boolean ready;

    OperatorProcess(OperatorSettings settings, Config kubeconfig) {
        this.settings = settings;
        this.client = Clients.create(kubeconfig, clock);
        this.probe = new WatchProbe(Clients.create(kubeconfig, clock));
    }

    void run() throws IOException, InterruptedException {
        // The JVM's own handler would print the exception's message, which may quote a Secret, without the log's
        // filter.
        Thread.setDefaultUncaughtExceptionHandler(
                (thread, e) -> log.error("The thread {} failed", thread.getName(), e));
        try (var unused = new ProbeServer(
                settings.listen(),
                probe::problem,
                () -> ready ? Optional.empty() : Optional.of("filling the caches"),
                meters::scrape)) {
            ControllerManager controllers = new ApiPlatform(settings, client, probe, meters, clock).start();
            CountDownLatch stopped = new CountDownLatch(1);
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                controllers.stop();
                stopped.countDown();
            }));
            ready = true;
            log.info("Installation {} is watching {}", settings.installation(), new TreeSet<>(settings.namespaces()));
            stopped.await();
        }
    }

    /** Says what to do about a failure to start. */
    static String explain(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof KubernetesClientException refusal
                    && (refusal.getCode() > 0 || refusal.getCause() instanceof IOException)) {
                return ApiErrors.describe(refusal)
                        + switch (refusal.getCode()) {
                            case 404 -> "; apply crds/";
                            case 403 -> "; apply deploy/rbac/";
                            default -> "; check KUBECONFIG";
                        };
            }
            if (cause instanceof IOException || cause instanceof TimeoutException) {
                return "the API server did not answer (" + cause + "); check KUBECONFIG, or the pod's route to it";
            }
        }
        return ExceptionMessages.describe(failure);
    }
}
