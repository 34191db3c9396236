package dev.slipway.lab.simulated;

import dev.slipway.lab.core.Timers;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.certificates.v1.CertificateSigningRequest;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One watch of pods and one of CSRs for all simulated kubelets, in place of two each. It only reads, and wakes the
 * kubelet concerned; every write, and the fetch of a certificate, uses that kubelet's own credentials.
 */
final class ClusterWatch implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ClusterWatch.class);
    private static final String BY_NODE = "node";
    private final Map<String, Set<Subscription>> subscribers = new HashMap<>();
    private volatile @Nullable Informers informers;

    private record Informers(
            KubernetesClient client,
            SharedIndexInformer<Pod> pods,
            SharedIndexInformer<CertificateSigningRequest> requests) {}

    /** One kubelet's interest: first in its request, then in its pods. */
    final class Subscription {
        private final Runnable wake;
        private String topic = "";

        private Subscription(Runnable wake) {
            this.wake = wake;
        }

        void followRequest(String name) {
            follow("request/" + name);
            Informers current = informers;
            if (current != null && isDecided(current.requests().getStore().getByKey(name))) {
                wake.run();
            }
        }

        void followNode(String name) {
            follow("node/" + name);
        }

        private void follow(String next) {
            synchronized (subscribers) {
                cancel();
                topic = next;
                subscribers.computeIfAbsent(next, key -> new HashSet<>()).add(this);
            }
        }

        void cancel() {
            synchronized (subscribers) {
                subscribers.computeIfPresent(
                        topic, (key, others) -> others.remove(this) && others.isEmpty() ? null : others);
            }
        }
    }

    Subscription subscribe(Runnable wake) {
        return new Subscription(wake);
    }

    /** Starts watching as soon as the cluster allows it, since the cloud may start before the cluster. */
    void start(Path kubeconfig, Timers timers) {
        if (!Files.exists(kubeconfig) || !tryToConnect(kubeconfig)) {
            timers.after(Duration.ofSeconds(1), () -> start(kubeconfig, timers));
        }
    }

    private boolean tryToConnect(Path kubeconfig) {
        KubernetesClient client = null;
        try {
            Config config = Config.fromKubeconfig(kubeconfig.toFile());
            // A file that is still being written names no server, and the client would dial its default one.
            if (config.getCurrentContext() == null) {
                return false;
            }
            config.setRequestRetryBackoffLimit(0);
            client = new KubernetesClientBuilder().withConfig(config).build();
            client.pods()
                    .inAnyNamespace()
                    .list(new ListOptionsBuilder().withLimit(1L).build());
            connect(client);
            LOG.info("Watching pods and CSRs at {}", config.getMasterUrl());
            return true;
        } catch (RuntimeException e) {
            LOG.info("Waiting for the cluster of {}: {}", kubeconfig, e.getMessage());
            Optional.ofNullable(client).ifPresent(KubernetesClient::close);
            return false;
        }
    }

    private void connect(KubernetesClient client) {
        SharedIndexInformer<Pod> pods =
                client.pods().inAnyNamespace().withoutField("spec.nodeName", "").runnableInformer(0);
        pods.addIndexers(Map.of(
                BY_NODE, pod -> Stream.ofNullable(pod.getSpec().getNodeName()).toList()));
        SharedIndexInformer<CertificateSigningRequest> requests =
                client.certificates().v1().certificateSigningRequests().runnableInformer(0);
        informers = new Informers(client, pods, requests);
        run(pods, pod -> wake("node/" + pod.getSpec().getNodeName()));
        run(requests, request -> {
            if (isDecided(request)) {
                wake("request/" + request.getMetadata().getName());
            }
        });
    }

    private static <T> void run(SharedIndexInformer<T> informer, Consumer<T> onChange) {
        informer.exceptionHandler((started, error) -> true);
        informer.addEventHandler(new ResourceEventHandler<T>() {
            @Override
            public void onAdd(T added) {
                onChange.accept(added);
            }

            @Override
            public void onUpdate(T before, T after) {
                onChange.accept(after);
            }

            @Override
            public void onDelete(T deleted, boolean finalStateUnknown) {}
        });
        informer.start();
    }

    private static boolean isDecided(@Nullable CertificateSigningRequest request) {
        return request != null
                && request.getStatus() != null
                && (request.getStatus().getCertificate() != null
                        || request.getStatus().getConditions().stream()
                                .anyMatch(condition -> !condition.getType().equals("Approved")));
    }

    private void wake(String topic) {
        synchronized (subscribers) {
            subscribers.getOrDefault(topic, Set.of()).forEach(subscription -> subscription.wake.run());
        }
    }

    boolean isWatching() {
        Informers current = informers;
        return current != null && current.requests().isWatching();
    }

    List<Pod> podsOn(String nodeName) {
        Informers current = informers;
        return current == null ? List.of() : current.pods().getIndexer().byIndex(BY_NODE, nodeName);
    }

    @Override
    public void close() {
        Optional.ofNullable(informers).ifPresent(current -> current.client().close());
    }
}
