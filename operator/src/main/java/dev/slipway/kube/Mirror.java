package dev.slipway.kube;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.client.dsl.NonNamespaceOperation;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A watched cache of one cluster-scoped kind, with one index, that shows this process's own writes at once. */
public final class Mirror<T extends HasMetadata> {
    private static final String INDEX = "index";

    private final SharedIndexInformer<T> informer;
    private final Map<String, T> written = new ConcurrentHashMap<>();
    private final Listeners<T> listeners = new Listeners<>();

    public Mirror(
            NonNamespaceOperation<T, ? extends KubernetesResourceList<T>, ? extends Resource<T>> api,
            Function<T, @Nullable String> indexKey,
            WatchProbe probe) {
        informer = api.withLimit(500L).runnableInformer(0);
        informer.removeNamespaceIndex();
        informer.addIndexers(Map.of(
                INDEX, object -> Stream.ofNullable(indexKey.apply(object)).toList()));
        informer.exceptionHandler((started, failure) -> started);
        informer.addEventHandler(new ResourceEventHandler<T>() {
            @Override
            public void onAdd(T object) {
                changed(object);
            }

            @Override
            public void onUpdate(T before, T object) {
                changed(object);
            }

            @Override
            public void onDelete(T object, boolean finalStateUnknown) {
                changed(object);
            }
        });
        probe.add(api, object -> watched(object.getMetadata().getName()));
    }

    /** Completes when the cache is full. */
    public CompletableFuture<Void> start() {
        return informer.start().toCompletableFuture();
    }

    public void onChange(Consumer<T> listener) {
        listeners.add(listener);
    }

    public Optional<T> get(String name) {
        return watched(name).map(this::latest);
    }

    public List<T> all() {
        return informer.getStore().list().stream().map(this::latest).toList();
    }

    public List<T> byIndex(String key) {
        return informer.getIndexer().byIndex(INDEX, key).stream()
                .map(this::latest)
                .toList();
    }

    /** Runs a write that has a precondition, and remembers its result until the watch has caught up. */
    public void write(Supplier<T> write) {
        T result = StaleException.guard(write);
        written.put(result.getMetadata().getName(), result);
        dropCaughtUp(result.getMetadata().getName());
    }

    private Optional<T> watched(String name) {
        return Optional.ofNullable(informer.getStore().getByKey(name));
    }

    private T latest(T watched) {
        T ours = written.get(watched.getMetadata().getName());
        return ours != null && Versions.isNewer(ours, watched) ? ours : watched;
    }

    private void changed(T object) {
        dropCaughtUp(object.getMetadata().getName());
        listeners.tell(object);
    }

    private void dropCaughtUp(String name) {
        written.computeIfPresent(
                name,
                (key, ours) -> watched(name)
                                .filter(copy -> Versions.isNewer(ours, copy))
                                .isPresent()
                        ? ours
                        : null);
    }
}
