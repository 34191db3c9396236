package dev.slipway.kube.local;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import dev.slipway.api.Key;
import dev.slipway.kube.Json;
import dev.slipway.kube.MergePatch;
import dev.slipway.kube.Store;
import dev.slipway.kube.cache.Listeners;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/** One kind of {@link LocalObjects}. There is no cache to be stale, so every read is live. */
final class LocalStore<T extends HasMetadata> implements Store<T> {
    private final LocalObjects objects;
    private final Class<T> type;
    private final Consumer<Key> wake;
    private final Listeners<T> listeners = new Listeners<>();

    LocalStore(LocalObjects objects, Class<T> type, Consumer<Key> wake) {
        this.objects = objects;
        this.type = type;
        this.wake = wake;
    }

    /** Reports every object and then every change, as a watch does. The executor must have one thread. */
    void watch(Executor executor) {
        String kind = HasMetadata.getKind(type);
        Consumer<StoredObject> watcher = object -> {
            if (object.id().kind().equals(kind)) {
                executor.execute(() -> {
                    listeners.dispatch(object.as(type));
                    wake(object.id().key());
                });
            }
        };
        objects.table.watch(watcher);
    }

    @Override
    public Optional<T> get(Key key) {
        return objects.get(type, key);
    }

    @Override
    public List<T> all() {
        return objects.list(type);
    }

    @Override
    public Function<String, List<T>> index(String name, Function<T, List<String>> keys) {
        LoadingCache<T, List<String>> known =
                CacheBuilder.newBuilder().weakKeys().build(CacheLoader.from(keys::apply));
        return key -> all().stream()
                .filter(object -> known.getUnchecked(object).contains(key))
                .toList();
    }

    @Override
    public void onChange(Consumer<T> listener) {
        listeners.add(listener);
    }

    @Override
    public void wake(Key key) {
        wake.accept(key);
    }

    @Override
    public Optional<T> live(Key key) {
        return get(key);
    }

    @Override
    public List<T> live(String namespace, Predicate<String> named) {
        return all().stream()
                .filter(object -> Key.of(object).namespace().equals(namespace)
                        && named.test(Key.of(object).name()))
                .toList();
    }

    @Override
    public T create(T object) {
        return objects.table.create(LocalObjects.tree(object)).as(type);
    }

    @Override
    public void delete(T seen) {
        objects.table.delete(ObjectId.of(seen), seen.getMetadata().getUid(), null);
    }

    @Override
    public void deleteUnchanged(T seen) {
        objects.table.delete(
                ObjectId.of(seen),
                seen.getMetadata().getUid(),
                seen.getMetadata().getResourceVersion());
    }

    @Override
    public T patch(T seen, MergePatch patch) {
        return objects.merge(seen, patch).as(type);
    }

    @Override
    public void writeStatus(T seen, Object status) {
        objects.table.update(
                ObjectId.of(seen), seen.getMetadata().getUid(), null, tree -> tree.set("status", Json.tree(status)));
    }
}
