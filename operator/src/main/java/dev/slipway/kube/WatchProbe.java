package dev.slipway.kube;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.NonNamespaceOperation;
import io.fabric8.kubernetes.client.dsl.Resource;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds a watch that has stalled without a sound. Each round asks the API server for the changes since the last one that it
 * was told of. A cache that still lacks the newest of them a round later is stale. This costs the same however many objects
 * there are.
 */
public final class WatchProbe {
    private static final Logger log = LoggerFactory.getLogger(WatchProbe.class);
    private static final int AT_ONCE = 12;

    private final List<Subject<?>> subjects = new CopyOnWriteArrayList<>();
    private final List<Supplier<Optional<String>>> queues = new CopyOnWriteArrayList<>();
    private final KubernetesClient client;

    private record Change(String name, String version) {}

    /**
     * @param client best one of its own. A busy one has many idle connections, which fall silent together with the
     *     watches, and the probe would wait out a timeout on each
     */
    public WatchProbe(KubernetesClient client) {
        this.client = client;
    }

    /**
     * @param namespace null for a kind that has none
     * @param cached finds the cache's copy of an object, by name
     */
    <T extends HasMetadata> void add(Class<T> type, @Nullable String namespace, Function<String, Optional<T>> cached) {
        subjects.add(new Subject<>(type, namespace, cached));
    }

    /** Adds a work queue that a watch feeds, and that can say whether it has stopped. */
    void add(Supplier<Optional<String>> queue) {
        queues.add(queue);
    }

    public void round() {
        List<Subject<?>> all = List.copyOf(subjects);
        for (int first = 0; first < all.size(); first += AT_ONCE) {
            List<Subject<?>> some = all.subList(first, Math.min(all.size(), first + AT_ONCE));
            some.forEach(subject -> attempt(subject::ask));
            some.forEach(subject -> attempt(subject::hear));
        }
    }

    /** Says which change a cache has missed, or which work queue has stopped. */
    public Optional<String> trouble() {
        return subjects.stream()
                .flatMap(subject -> Optional.ofNullable(subject.trouble).stream())
                .findFirst()
                .or(() -> queues.stream().flatMap(queue -> queue.get().stream()).findFirst());
    }

    private static void attempt(Runnable step) {
        try {
            step.run();
        } catch (KubernetesClientException e) {
            log.debug("Could not probe a watch: {}", ApiErrors.describe(e));
        }
    }

    private final class Subject<T extends HasMetadata> {
        private final Class<T> type;
        private final String path;
        private final NonNamespaceOperation<T, KubernetesResourceList<T>, Resource<T>> api;
        private final Function<String, Optional<T>> cached;
        private @Nullable String checkedUpTo;
        private @Nullable Change expected;
        private @Nullable BriefWatch asking;
        private volatile @Nullable String trouble;

        Subject(Class<T> type, @Nullable String namespace, Function<String, Optional<T>> cached) {
            this.type = type;
            this.path = Patches.path(type, namespace);
            this.api = namespace == null
                    ? client.resources(type)
                    : client.resources(type).inNamespace(namespace);
            this.cached = cached;
        }

        void ask() {
            asking = null;
            if (expected != null && isMissed(expected)) {
                trouble = "the watch has missed a change to " + HasMetadata.getKind(type) + " " + expected.name();
                log.warn(trouble);
                return;
            }
            trouble = null;
            expected = null;
            if (checkedUpTo == null) {
                skipToNow();
            } else {
                asking = new BriefWatch(client, path, checkedUpTo);
            }
        }

        void hear() {
            List<JsonNode> events = asking == null ? List.of() : asking.events();
            boolean expired = false;
            for (JsonNode event : events) {
                JsonNode metadata = event.at("/object/metadata");
                expired |= event.at("/object/code").asInt() == 410;
                if (metadata.has("name")) {
                    expected = new Change(
                            metadata.path("name").asText(),
                            metadata.path("resourceVersion").asText());
                    checkedUpTo = expected.version();
                }
            }
            // Skipping ahead could pass over the only change that was missed, so only a busy kind does.
            if (expired || events.size() == BriefWatch.MOST_EVENTS) {
                skipToNow();
            }
        }

        private void skipToNow() {
            checkedUpTo = api.list(new ListOptionsBuilder().withLimit(1L).build())
                    .getMetadata()
                    .getResourceVersion();
        }

        private boolean isMissed(Change change) {
            return cached.apply(change.name())
                    .map(copy -> Versions.isOlder(copy, change.version()))
                    .orElseGet(() -> api.withName(change.name()).get() != null);
        }
    }
}
