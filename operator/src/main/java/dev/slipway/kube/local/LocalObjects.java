package dev.slipway.kube.local;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.api.Key;
import dev.slipway.kube.ConfigObjects;
import dev.slipway.kube.Json;
import dev.slipway.kube.MergePatch;
import dev.slipway.kube.StaleException;
import dev.slipway.kube.Store;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Namespaced objects of any kind in a private directory, which behave as an API server's do, except that nothing is
 * validated. A write is on disk when it returns, and any method that writes may throw {@link java.io.UncheckedIOException}.
 * Only one process may have the directory open. Typed objects are shared: never change one.
 */
public final class LocalObjects implements ConfigObjects {
    final ObjectTable table;

    /** @param defaults adds the CRDs' defaults to an object */
    public LocalObjects(Path directory, Consumer<ObjectNode> defaults, InstantSource clock) {
        this(new ObjectTable(new ObjectFiles(directory), defaults, clock));
    }

    private LocalObjects(ObjectTable table) {
        this.table = table;
    }

    /** Returns objects that are written nowhere. */
    public static LocalObjects inMemory(Consumer<ObjectNode> defaults) {
        return new LocalObjects(new ObjectTable(Storage.NONE, defaults, InstantSource.system()));
    }

    /** Returns a view with no watch and no work queue, for a command's own reads and writes. */
    public <T extends HasMetadata> Store<T> store(Class<T> type) {
        return new LocalStore<>(this, type, key -> {});
    }

    public boolean isEmpty() {
        return table.all().findAny().isEmpty();
    }

    /** Returns a copy of every object. */
    public List<ObjectNode> list() {
        return table.all().map(StoredObject::copy).toList();
    }

    public <T extends HasMetadata> List<T> list(Class<T> type) {
        String kind = HasMetadata.getKind(type);
        return table.all()
                .filter(object -> object.id().kind().equals(kind))
                .map(object -> object.as(type))
                .toList();
    }

    public Optional<ObjectNode> get(String kind, Key key) {
        return table.find(new ObjectId(kind, key)).map(StoredObject::copy);
    }

    /**
     * Creates or replaces an object, with whatever status, finalizers, UID, generation and timestamps it has. Where it has
     * no UID, creation time or generation, it gets those of the object that it replaces, or new ones.
     *
     * @return the object as it was stored
     */
    public ObjectNode put(ObjectNode object) {
        return table.put(object.deepCopy()).copy();
    }

    public ObjectNode put(HasMetadata object) {
        return put(tree(object));
    }

    /** Forgets an object at once. Its finalizers do not count, and its dependents stay. */
    public void remove(String kind, Key key) {
        table.remove(new ObjectId(kind, key));
    }

    @Override
    public <T extends HasMetadata> Optional<T> get(Class<T> type, Key key) {
        return table.find(ObjectId.of(type, key)).map(object -> object.as(type));
    }

    @Override
    public void create(HasMetadata object) {
        table.create(tree(object));
    }

    @Override
    public boolean createIfAbsent(Secret secret) {
        try {
            create(secret);
            return true;
        } catch (StaleException e) {
            return false;
        }
    }

    @Override
    public void patch(HasMetadata seen, MergePatch patch) {
        merge(seen, patch);
    }

    @Override
    public void delete(HasMetadata seen) {
        delete(ObjectId.of(seen));
    }

    @Override
    public void deleteSecret(Key key) {
        delete(ObjectId.of(Secret.class, key));
    }

    StoredObject merge(HasMetadata seen, MergePatch patch) {
        JsonNode body = patch.lockedTo(seen).without("status");
        return table.update(
                ObjectId.of(seen),
                seen.getMetadata().getUid(),
                seen.getMetadata().getResourceVersion(),
                tree -> MergePatch.apply(tree, body));
    }

    static ObjectNode tree(HasMetadata object) {
        return (ObjectNode) Json.tree(object);
    }

    private void delete(ObjectId id) {
        table.find(id).ifPresent(object -> table.delete(id, object.uid(), null));
    }
}
