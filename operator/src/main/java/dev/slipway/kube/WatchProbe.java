package dev.slipway.kube;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.Watch;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.WatcherException;
import io.fabric8.kubernetes.client.dsl.NonNamespaceOperation;
import io.fabric8.kubernetes.client.dsl.Resource;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds a watch that has stalled without a sound. Each round asks the API server for the
 * changes since the last one that it was told of. A cache that still lacks the newest of them a round later is stale. This costs the same
 * however many objects there are.
 */
public final class WatchProbe {
    private static final Logger log = LoggerFactory.getLogger(WatchProbe.class);
    private static final int CHANGES_PER_ROUND = 32;
    private static final Duration OPENS_WITHIN = Duration.ofSeconds(10);
    private static final ExecutorService OPENER = Executors.newCachedThreadPool(work -> {
        Thread thread = new Thread(work, "watch opener");
        thread.setDaemon(true);
        return thread;
    });

    private final List<Subject<?>> subjects = new CopyOnWriteArrayList<>();
    private final List<Supplier<Optional<String>>> queues = new CopyOnWriteArrayList<>();

    private final KubernetesClient client;

    /** The objects that one watch covers. */
    public interface Watched<T extends HasMetadata> {
        NonNamespaceOperation<T, ? extends KubernetesResourceList<T>, ? extends Resource<T>> through(
                KubernetesClient client);
    }

    /**
     * @param client best one of its own. A busy one has many idle connections, which fall silent together with the
     *     watches, and the probe would wait out a timeout on each
     */
    public WatchProbe(KubernetesClient client) {
        this.client = client;
    }

    /** @param cached finds the cache's copy of an object */
    public <T extends HasMetadata> void add(Watched<T> watched, Function<T, Optional<T>> cached) {
        subjects.add(new Subject<>(watched.through(client), cached));
    }

    /** Adds a work queue that a watch feeds, and that can say whether it has stopped. */
    void add(Supplier<Optional<String>> queue) {
        queues.add(queue);
    }

    public void round() {
        for (Subject<?> subject : subjects) {
            try {
                subject.round();
            } catch (KubernetesClientException e) {
                log.debug("Could not probe a watch: {}", ApiErrors.describe(e));
            }
        }
    }

    /** Says which change a cache has missed, or which work queue has stopped. */
    public Optional<String> trouble() {
        return subjects.stream()
                .flatMap(subject -> Optional.ofNullable(subject.trouble).stream())
                .findFirst()
                .or(() -> queues.stream().flatMap(queue -> queue.get().stream()).findFirst());
    }

    /** The library puts no limit on opening a watch, and a connection that has fallen silent would hold it for ever. */
    private static Watch open(Supplier<Watch> opening) {
        CompletableFuture<Watch> opened = new CompletableFuture<>();
        Future<?> attempt = OPENER.submit(() -> {
            try {
                Watch watch = opening.get();
                if (!opened.complete(watch)) {
                    watch.close();
                }
            } catch (RuntimeException e) {
                opened.completeExceptionally(e);
            }
        });
        try {
            return opened.orTimeout(OPENS_WITHIN.toSeconds(), TimeUnit.SECONDS).join();
        } catch (CompletionException e) {
            attempt.cancel(true);
            throw new KubernetesClientException("the watch did not open", e);
        }
    }

    private static final class Subject<T extends HasMetadata> {
        private final NonNamespaceOperation<T, ? extends KubernetesResourceList<T>, ? extends Resource<T>> api;
        private final Function<T, Optional<T>> cached;
        private volatile @Nullable String checkedUpTo;
        private @Nullable T expected;
        private volatile @Nullable String trouble;

        Subject(
                NonNamespaceOperation<T, ? extends KubernetesResourceList<T>, ? extends Resource<T>> api,
                Function<T, Optional<T>> cached) {
            this.api = api;
            this.cached = cached;
        }

        void round() {
            if (expected != null && isMissed(expected)) {
                trouble = "the watch has missed a change to " + expected.getKind() + " "
                        + expected.getMetadata().getName();
                log.warn(trouble);
                return;
            }
            trouble = null;
            expected = null;
            String since = checkedUpTo;
            List<T> changes = since == null ? List.of() : changesAfter(since);
            if (!changes.isEmpty()) {
                expected = changes.get(changes.size() - 1);
                checkedUpTo = expected.getMetadata().getResourceVersion();
            }
            // Skipping ahead could pass over the only change that was missed, so only a busy kind does.
            if (checkedUpTo == null || changes.size() == CHANGES_PER_ROUND) {
                checkedUpTo = api.list(new ListOptionsBuilder().withLimit(1L).build())
                        .getMetadata()
                        .getResourceVersion();
            }
        }

        private boolean isMissed(T change) {
            return cached.apply(change)
                    .map(copy -> Versions.isNewer(change, copy))
                    .orElseGet(
                            () -> api.withName(change.getMetadata().getName()).get() != null);
        }

        private List<T> changesAfter(String version) {
            BlockingQueue<T> arriving = new ArrayBlockingQueue<>(CHANGES_PER_ROUND);
            Watch watch = open(() -> api.watch(
                    new ListOptionsBuilder().withResourceVersion(version).build(), new Watcher<>() {
                        @Override
                        public void eventReceived(Action action, T object) {
                            if (action != Action.BOOKMARK && action != Action.ERROR) {
                                arriving.offer(object);
                            }
                        }

                        @Override
                        public void onClose(WatcherException cause) {
                            log.debug("A probe's watch ended: {}", cause.getMessage());
                            if (cause.isHttpGone()) {
                                checkedUpTo = null;
                            }
                        }
                    }));
            List<T> changes = new ArrayList<>();
            try (watch) {
                while (changes.size() < CHANGES_PER_ROUND) {
                    T change = arriving.poll(changes.isEmpty() ? 500 : 50, TimeUnit.MILLISECONDS);
                    if (change == null) {
                        break;
                    }
                    changes.add(change);
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
            return changes;
        }
    }
}
