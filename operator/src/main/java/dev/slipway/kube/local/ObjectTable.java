package dev.slipway.kube.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.api.Names;
import dev.slipway.kube.Json;
import dev.slipway.kube.StaleException;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps an API server's rules for versions, generations, finalizers and owners. Reads never wait for a write. */
final class ObjectTable {
    private final List<Consumer<StoredObject>> watchers = new ArrayList<>();
    private final Storage files;
    private final Consumer<ObjectNode> defaults;
    private final InstantSource clock;
    private final Map<ObjectId, StoredObject> objects = new ConcurrentSkipListMap<>(Comparator.comparing(ObjectId::kind)
            .thenComparing(id -> id.key().namespace())
            .thenComparing(id -> id.key().name()));
    private long version;

    ObjectTable(Storage files, Consumer<ObjectNode> defaults, InstantSource clock) {
        this.files = files;
        this.defaults = defaults;
        this.clock = clock;
        List<StoredObject> found = files.readAll();
        for (StoredObject object : found) {
            version = Math.max(version, Long.parseLong(object.version()));
            if (!object.isGone()) {
                objects.put(object.id(), object);
            }
        }
        found.stream().filter(StoredObject::isGone).forEach(this::collectGarbage);
    }

    Optional<StoredObject> find(ObjectId id) {
        return Optional.ofNullable(objects.get(id));
    }

    Stream<StoredObject> all() {
        return objects.values().stream();
    }

    /** The watcher gets every object and then every change, under this table's lock, so it must only hand them on. */
    synchronized void watch(Consumer<StoredObject> watcher) {
        all().forEach(watcher);
        watchers.add(watcher);
    }

    synchronized StoredObject create(ObjectNode object) {
        if (objects.containsKey(ObjectId.of(object))) {
            throw new StaleException(ObjectId.of(object) + " already exists");
        }
        object.remove("status");
        metadata(object).remove(List.of("uid", "creationTimestamp", "deletionTimestamp", "generation"));
        return put(object);
    }

    /** Keeps whatever the object brings, and takes what it lacks from the one that it replaces. */
    synchronized StoredObject put(ObjectNode object) {
        ObjectNode metadata = metadata(object);
        find(ObjectId.of(object))
                .ifPresent(old -> metadata(old.copy())
                        .retain("uid", "creationTimestamp", "generation")
                        .forEachEntry(metadata::putIfAbsent));
        metadata.putIfAbsent("uid", metadata.textNode(UUID.randomUUID().toString()));
        metadata.putIfAbsent("creationTimestamp", metadata.textNode(now()));
        if (object.path("apiVersion").asText().startsWith(Names.GROUP + "/")) {
            metadata.putIfAbsent("generation", metadata.numberNode(1));
        }
        return write(object);
    }

    /** @param lock the resource version that the object must still have, or null for any */
    synchronized StoredObject update(ObjectId id, String uid, @Nullable String lock, Consumer<ObjectNode> change) {
        StoredObject before = find(id).orElseThrow(() -> new StaleException(id + " is gone"));
        if (!before.uid().equals(uid) || (lock != null && !before.version().equals(lock))) {
            throw new StaleException(id + " has changed");
        }
        ObjectNode tree = before.copy();
        change.accept(tree);
        return write(tree);
    }

    synchronized void delete(ObjectId id, String uid, @Nullable String lock) {
        if (objects.containsKey(id)) {
            update(id, uid, lock, tree -> metadata(tree).putIfAbsent("deletionTimestamp", tree.textNode(now())));
        }
    }

    synchronized void remove(ObjectId id) {
        files.delete(id);
        Optional.ofNullable(objects.remove(id)).ifPresent(this::announce);
    }

    private StoredObject write(ObjectNode changed) {
        ObjectNode tree = normalized(changed);
        ObjectId id = ObjectId.of(tree);
        StoredObject before = objects.get(id);
        if (before != null) {
            metadata(tree).put("resourceVersion", before.version());
            if (before.matches(tree)) {
                return before;
            }
            countGeneration(before.copy(), tree);
        }
        metadata(tree).put("resourceVersion", Long.toString(++version));
        files.write(id, Json.write(tree));
        StoredObject after = new StoredObject(tree);
        if (after.isGone()) {
            objects.remove(id);
            announce(after);
            collectGarbage(after);
        } else {
            objects.put(id, after);
            announce(after);
        }
        return after;
    }

    private static void countGeneration(ObjectNode before, ObjectNode after) {
        int generation = before.at("/metadata/generation").asInt();
        if (generation > 0
                && generation == after.at("/metadata/generation").asInt()
                && Stream.of("/spec", "/metadata/deletionTimestamp")
                        .anyMatch(part -> !before.at(part).equals(after.at(part)))) {
            metadata(after).put("generation", generation + 1);
        }
    }

    /**
     * The owner's file goes last, so that the next process finishes what a crash cut short. Only an owner that was deleted
     * here counts as absent, because one that was never copied here may well exist.
     */
    private void collectGarbage(StoredObject owner) {
        for (StoredObject found :
                all().filter(other -> other.isOwnedBy(owner.uid())).toList()) {
            if (objects.containsKey(found.id())) {
                update(found.id(), found.uid(), null, tree -> {
                    var owners = metadata(tree).withArrayProperty("ownerReferences");
                    if (owners.size() == 1) {
                        metadata(tree).putIfAbsent("deletionTimestamp", tree.textNode(now()));
                    } else {
                        owners.removeIf(one -> one.path("uid").asText().equals(owner.uid()));
                    }
                });
            }
        }
        files.delete(owner.id());
    }

    /** Passing through text makes numbers compare equal whichever Java type they came from. */
    private ObjectNode normalized(ObjectNode object) {
        ObjectNode tree = Json.read(Json.write(object), ObjectNode.class).orElseThrow();
        tree.removeNulls();
        metadata(tree).removeIf(field -> field.isNull() || (field.isContainerNode() && field.isEmpty()));
        metadata(tree).remove("managedFields");
        if (tree.path("kind").asText().equals("Secret")) {
            tree.putIfAbsent("type", tree.textNode("Opaque"));
            tree.path("stringData")
                    .forEachEntry((name, text) -> tree.withObjectProperty("data")
                            .put(
                                    name,
                                    Base64.getEncoder()
                                            .encodeToString(text.asText().getBytes(UTF_8))));
            tree.remove("stringData");
        }
        defaults.accept(tree);
        return tree;
    }

    private void announce(StoredObject object) {
        watchers.forEach(watcher -> watcher.accept(object));
    }

    private String now() {
        return clock.instant().truncatedTo(ChronoUnit.SECONDS).toString();
    }

    private static ObjectNode metadata(ObjectNode object) {
        return object.withObjectProperty("metadata");
    }
}
