package dev.slipway.kube;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.api.Key;
import io.fabric8.kubernetes.api.model.DeleteOptionsBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.javaoperatorsdk.operator.processing.event.Event;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.AbstractEventSource;
import io.javaoperatorsdk.operator.processing.event.source.controller.ControllerEventSource;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A {@link Store} over the SDK's own cache of a controller's objects, so that each kind is cached once. */
final class SdkStore<T extends HasMetadata> extends AbstractEventSource<Void, T> implements Store<T> {
    private final KubernetesClient client;
    private final Class<T> type;

    /** UIDs of objects whose last finalizer was removed here, hidden until the watch has caught up. */
    private final Recent<String, Boolean> ended = new Recent<>(2048);

    private final Listeners<T> listeners = new Listeners<>();
    private volatile @Nullable ControllerEventSource<T> cache;
    private volatile boolean filled;

    private record Indexed(String version, List<String> keys) {}

    SdkStore(KubernetesClient client, Class<T> type) {
        super(Void.class, "wake");
        this.client = client;
        this.type = type;
    }

    void attach(ControllerEventSource<T> primaryCache) {
        cache = primaryCache;
    }

    /** Until this, reads find nothing. Only listeners can ask so early, and every object gets a pass afterwards anyway. */
    void markFilled() {
        filled = true;
    }

    void changed(T object) {
        listeners.tell(object);
    }

    @Override
    public Optional<T> get(Key key) {
        return filled ? cache().get(id(key)).filter(this::exists) : Optional.empty();
    }

    @Override
    public List<T> all() {
        return filled ? cache().list(this::exists).toList() : List.of();
    }

    @Override
    public Function<String, List<T>> index(String name, Function<T, List<String>> keys) {
        // At each look-up the SDK indexes its whole cache of own writes again, so a key function must cost next to
        // nothing.
        Recent<String, Indexed> known = new Recent<>(16_384);
        cache().addIndexer(name, object -> {
            ObjectMeta meta = object.getMetadata();
            return known.get(meta.getUid())
                    .filter(last -> last.version().equals(meta.getResourceVersion()))
                    .orElseGet(() -> {
                        Indexed fresh = new Indexed(meta.getResourceVersion(), keys.apply(object));
                        known.put(meta.getUid(), fresh);
                        return fresh;
                    })
                    .keys();
        });
        return key -> filled
                ? cache().byIndex(name, key).stream().filter(this::exists).toList()
                : List.of();
    }

    @Override
    public void onChange(Consumer<T> listener) {
        listeners.add(listener);
    }

    @Override
    public void wake(Key key) {
        if (isRunning()) {
            getEventHandler().handleEvent(new Event(id(key)));
        }
    }

    @Override
    public Optional<T> live(Key key) {
        return Optional.ofNullable(client.resources(type)
                .inNamespace(key.namespace())
                .withName(key.name())
                .get());
    }

    @Override
    public List<T> live(String namespace, Predicate<String> named) {
        return LiveListing.read(client, type, namespace, named, this::get);
    }

    @Override
    public T create(T object) {
        T created = StaleException.guard(
                () -> client.resources(type).resource(object).create());
        cache().handleRecentResourceCreate(ResourceID.fromResource(created), created);
        return created;
    }

    @Override
    public void delete(T seen) {
        var options = new DeleteOptionsBuilder()
                .withPropagationPolicy("Background")
                .withNewPreconditions(null, seen.getMetadata().getUid())
                .build();
        String path = LiveListing.path(type, seen.getMetadata().getNamespace()) + "/"
                + seen.getMetadata().getName();
        String answer = StaleException.guard(() -> requireNonNullElse(client.raw(path, "DELETE", options), "{}"));
        // An object that has a finalizer comes back, marked. One that has gone comes back as a Status.
        Json.read(answer, JsonNode.class)
                .filter(tree -> tree.at("/metadata/deletionTimestamp").isTextual())
                .ifPresent(tree ->
                        remember(seen, () -> client.getKubernetesSerialization().convertValue(tree, type)));
    }

    @Override
    public T patch(T seen, MergePatch patch) {
        String body = Json.write(patch.lockedTo(seen));
        return remember(
                seen, () -> client.resources(type).resource(seen).patch(PatchContext.of(PatchType.JSON_MERGE), body));
    }

    @Override
    public void writeStatus(T seen, Object status) {
        String body = JsonPatch.of(seen).add("/status", status).toString();
        remember(
                seen,
                () -> client.resources(type)
                        .resource(seen)
                        .subresource("status")
                        .patch(PatchContext.of(PatchType.JSON), body));
    }

    @Override
    public Set<Void> getSecondaryResources(T primary) {
        return Set.of();
    }

    private boolean exists(T object) {
        return !object.isMarkedForDeletion()
                || ended.get(object.getMetadata().getUid()).isEmpty();
    }

    private T remember(T seen, Supplier<T> write) {
        T written = StaleException.guard(write);
        if (written.isMarkedForDeletion() && written.getFinalizers().isEmpty()) {
            // That write ended the object. Given this reply just after the watch's word of it, the SDK would cache it
            // for good.
            ended.put(seen.getMetadata().getUid(), true);
        } else {
            cache().handleRecentResourceUpdate(ResourceID.fromResource(seen), written, seen);
        }
        return written;
    }

    private ControllerEventSource<T> cache() {
        return requireNonNull(cache, "the controller is not registered");
    }

    private static ResourceID id(Key key) {
        return new ResourceID(key.name(), key.namespace());
    }
}
