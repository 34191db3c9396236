package dev.slipway.sim;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.api.Key;
import dev.slipway.kube.MergePatch;
import dev.slipway.kube.StaleException;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Namespaced;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** One kind in an in-memory API server: versions, generations, finalizers and a watch. It outlives the operator. */
public final class Table<T extends HasMetadata> {

    final Class<T> type;
    final InstantSource clock;
    private final Map<Key, T> objects = new LinkedHashMap<>();
    final List<Consumer<T>> watchers = new ArrayList<>();

    private long version;

    Table(Class<T> type, InstantSource clock) {
        this.type = type;
        this.clock = clock;
    }

    public Optional<T> find(Key key) {
        return Optional.ofNullable(objects.get(key));
    }

    public Optional<T> find(String name) {
        return find(new Key(Namespaced.class.isAssignableFrom(type) ? "default" : null, name));
    }

    public T get(String name) {
        return find(name).orElseThrow();
    }

    public List<T> all() {
        return List.copyOf(objects.values());
    }

    public T create(T object) {
        if (objects.containsKey(Key.of(object))) {
            throw new StaleException(Key.of(object) + " exists");
        }
        T created = Yaml.SERIALIZATION.convertValue(tree(object), type);
        created.getMetadata().setUid("uid-" + type.getSimpleName() + "-" + ++version);
        created.getMetadata().setGeneration(1L);
        created.getMetadata().setCreationTimestamp(now());
        return put(created);
    }

    /** Applies a merge patch that is written as YAML. */
    public T edit(String name, String mergePatch) {
        return merge(Key.of(get(name)), Yaml.read(JsonNode.class, mergePatch));
    }

    public void delete(String name) {
        delete(Key.of(get(name)));
    }

    void delete(Key key) {
        find(key)
                .filter(object -> !object.isMarkedForDeletion())
                .ifPresent(object -> rewrite(key, tree -> {
                    tree.withObject("/metadata").put("deletionTimestamp", now());
                    return tree;
                }));
    }

    T merge(Key key, JsonNode patch) {
        return rewrite(key, tree -> {
            JsonNode locked = patch.at("/metadata/resourceVersion");
            if (locked.isTextual() && !locked.equals(tree.at("/metadata/resourceVersion"))) {
                throw new StaleException(key + " has changed");
            }
            return MergePatch.apply(tree, patch);
        });
    }

    T update(Key key, UnaryOperator<T> change) {
        return rewrite(key, tree -> tree(change.apply(Yaml.SERIALIZATION.convertValue(tree, type))));
    }

    /** Every write passes through JSON, as a real one does. */
    T rewrite(Key key, Function<ObjectNode, JsonNode> change) {
        T before = find(key).orElseThrow(() -> new StaleException(key + " is gone"));
        ObjectNode tree = tree(before);
        JsonNode spec = tree.path("spec").deepCopy();
        JsonNode changed = change.apply(tree);
        T after = Yaml.SERIALIZATION.convertValue(changed, type);
        if (!spec.equals(changed.path("spec")) && !spec.equals(tree(after).path("spec"))) {
            after.getMetadata().setGeneration(before.getMetadata().getGeneration() + 1);
        }
        return put(after);
    }

    private T put(T object) {
        object.getMetadata().setResourceVersion(Long.toString(++version));
        if (isGone(object)) {
            objects.remove(Key.of(object));
        } else {
            objects.put(Key.of(object), object);
        }
        List.copyOf(watchers).forEach(watcher -> watcher.accept(object));
        return object;
    }

    static boolean isGone(HasMetadata object) {
        return object.isMarkedForDeletion() && object.getFinalizers().isEmpty();
    }

    private String now() {
        return clock.instant().truncatedTo(ChronoUnit.SECONDS).toString();
    }

    private static ObjectNode tree(Object object) {
        return Yaml.SERIALIZATION.convertValue(object, ObjectNode.class);
    }

    /** The processes that are running hear of no more changes. */
    public void silenceWatches() {
        watchers.clear();
    }
}
