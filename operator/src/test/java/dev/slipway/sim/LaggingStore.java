package dev.slipway.sim;

import dev.slipway.api.Key;
import dev.slipway.kube.MergePatch;
import dev.slipway.kube.Store;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** A store whose cache shows the past, not even this process's own writes. Live reads and writes go straight through. */
final class LaggingStore<T extends HasMetadata> implements Store<T> {
    private final Store<T> store;
    private final InstantSource clock;
    private final Supplier<Duration> lag;
    private final TreeMap<Instant, List<T>> history = new TreeMap<>();

    LaggingStore(Store<T> store, InstantSource clock, Supplier<Duration> lag) {
        this.store = store;
        this.clock = clock;
        this.lag = lag;
        history.put(Instant.MIN, lag.get().isZero() ? store.all() : List.of());
        store.onChange(object -> history.put(clock.instant(), store.all()));
    }

    @Override
    public List<T> all() {
        Instant shown = history.floorKey(clock.instant().minus(lag.get()));
        history.headMap(shown).clear();
        history.putIfAbsent(Instant.MIN, history.get(shown));
        return history.get(shown);
    }

    @Override
    public Optional<T> get(Key key) {
        return lag.get().isZero()
                ? store.get(key)
                : all().stream().filter(object -> Key.of(object).equals(key)).findFirst();
    }

    @Override
    public Function<String, List<T>> index(String name, Function<T, List<String>> keys) {
        return key -> all().stream()
                .filter(object -> keys.apply(object).contains(key))
                .toList();
    }

    @Override
    public void onChange(Consumer<T> listener) {
        store.onChange(listener);
    }

    @Override
    public void wake(Key key) {
        store.wake(key);
    }

    @Override
    public Optional<T> live(Key key) {
        return store.live(key);
    }

    @Override
    public List<T> live(String namespace, Predicate<String> named) {
        return store.live(namespace, named);
    }

    @Override
    public T create(T object) {
        return store.create(object);
    }

    @Override
    public void delete(T seen) {
        store.delete(seen);
    }

    @Override
    public void deleteUnchanged(T seen) {
        store.deleteUnchanged(seen);
    }

    @Override
    public T patch(T seen, MergePatch patch) {
        return store.patch(seen, patch);
    }

    @Override
    public void writeStatus(T seen, Object status) {
        store.writeStatus(seen, status);
    }
}
