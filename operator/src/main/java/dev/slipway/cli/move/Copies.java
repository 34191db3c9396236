package dev.slipway.cli.move;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSet;
import dev.slipway.api.Names;
import dev.slipway.cluster.objects.ObjectSet;
import dev.slipway.kube.Json;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.OwnerReference;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Works out what an object's copy must hold, given that it has another UID and that its generation starts again. */
final class Copies {
    static final String LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

    static final String OPERATORS_MANAGER = "slipway";

    private static final List<String> CONTENT = List.of("spec", "data", "binaryData", "type", "immutable");
    private static final Set<String> COLLECTORS_FINALIZERS = Set.of("orphan", "foregroundDeletion");

    private Copies() {}

    static boolean haveSameContent(HasMetadata one, HasMetadata other) {
        return content(one).equals(content(other));
    }

    /** A newer CRD's defaults and an admission webhook may add to a copy, but nothing may be missing. */
    static boolean isComplete(HasMetadata original, HasMetadata copy, Map<String, String> uids) {
        JsonNode needed = completion(original, copy, uids).path("metadata");
        return contains(content(copy), content(original))
                && isBeingDeleted(original) == isBeingDeleted(copy)
                && needed.valueStream()
                        .allMatch(part -> part.isObject() && part.valueStream().allMatch(JsonNode::isNull));
    }

    private static boolean contains(JsonNode whole, JsonNode part) {
        if (part.isArray()) {
            return whole.size() == part.size()
                    && IntStream.range(0, part.size()).allMatch(index -> contains(whole.path(index), part.get(index)));
        }
        return part.isObject()
                ? whole.isObject()
                        && part.propertyStream()
                                .allMatch(field -> contains(whole.path(field.getKey()), field.getValue()))
                : part.equals(whole);
    }

    /** Returns all of an object that a person can change. */
    static List<Object> editableParts(HasMetadata object) {
        return List.of(
                ObjectSet.describe(object),
                content(object),
                map(object, "labels"),
                map(object, "annotations"),
                object.isMarkedForDeletion());
    }

    /**
     * Returns what to create the copy with. For an object that a person wrote, that is only their part, since whoever
     * applies the manifest next inherits these fields, and removes those that the manifest lacks.
     */
    static ObjectNode firstWrite(HasMetadata original, Map<String, String> uids) {
        ObjectNode body =
                content(original).put("apiVersion", original.getApiVersion()).put("kind", original.getKind());
        ObjectNode metadata = body.putObject("metadata")
                .put("namespace", original.getMetadata().getNamespace())
                .put("name", Names.of(original));
        ObjectNode annotations = annotations(original);
        metadata.set("labels", map(original, "labels"));
        metadata.set("annotations", annotations);
        if (!isWrittenByUser(original)) {
            metadata.set("finalizers", Json.tree(finalizers(original)));
            metadata.set("ownerReferences", Json.tree(owners(original, uids)));
            return body;
        }
        Optional<JsonNode> applied = Optional.ofNullable(Names.annotation(original, LAST_APPLIED))
                .flatMap(text -> Json.read(text, JsonNode.class));
        JsonNode manifest = applied.orElseGet(Json::object);
        annotations
                .properties()
                .removeIf(entry -> !entry.getKey().equals(LAST_APPLIED)
                        && !manifest.at("/metadata/annotations").has(entry.getKey())
                        && (applied.isPresent() || isSlipways(entry.getKey())));
        if (body.get("spec") instanceof ObjectNode spec) {
            (ObjectSet.is(MachineSet.class, original) ? Stream.of("replicas", "selector") : Stream.of("providerID"))
                    .filter(field -> !manifest.path("spec").has(field))
                    .forEach(spec::remove);
        }
        return body;
    }

    static boolean isWrittenByUser(HasMetadata object) {
        return ObjectSet.isUsersConfig(object)
                || (isResource(object) && Names.annotation(object, Names.PARENT) == null);
    }

    /** Whether the object is of one of Slipway's own kinds. */
    static boolean isResource(HasMetadata object) {
        return object.getApiVersion().startsWith(Names.GROUP + "/");
    }

    /**
     * Returns the merge patch that the copy still needs, which is empty if it needs none.
     *
     * @param uids the copies' UIDs by their originals'
     */
    static ObjectNode completion(HasMetadata original, HasMetadata copy, Map<String, String> uids) {
        ObjectNode patch = Json.object();
        ObjectNode metadata = Json.object();
        // The destination's own Secret may be another controller's too, so it only gains what it lacks.
        boolean isShared = ObjectSet.isUsersConfig(original);
        ObjectNode annotations = annotations(original);
        if (annotations.has(Names.SET_STATE)) {
            annotations.put(
                    Names.SET_STATE, remap(annotations.get(Names.SET_STATE).asText(), original, uids));
        }
        putChanges(metadata, "annotations", annotations, map(copy, "annotations"), isShared);
        putChanges(metadata, "labels", map(original, "labels"), map(copy, "labels"), isShared);
        List<String> finalizers = finalizers(original);
        if (!copy.getFinalizers().containsAll(finalizers)) {
            metadata.set(
                    "finalizers",
                    Json.tree(Stream.concat(copy.getFinalizers().stream(), finalizers.stream())
                            .distinct()
                            .toList()));
        }
        List<OwnerReference> owners = owners(original, uids);
        if (!isShared && !owners.equals(copy.getMetadata().getOwnerReferences())) {
            metadata.set("ownerReferences", Json.tree(owners));
        }
        if (!metadata.isEmpty()) {
            patch.set("metadata", metadata);
        }
        putChanges(
                patch,
                "spec",
                content(original).withObjectProperty("spec"),
                content(copy).withObjectProperty("spec"),
                true);
        return patch;
    }

    static List<String> finalizers(HasMetadata original) {
        return original.getFinalizers().stream()
                .filter(name -> !COLLECTORS_FINALIZERS.contains(name))
                .filter(name -> isResource(original) || isSlipways(name))
                .toList();
    }

    /** A status that was behind its spec must stay behind, and one that was current must stay current. */
    static JsonNode status(HasMetadata original, HasMetadata copy) {
        JsonNode status = Json.tree(original).path("status");
        Long generation = original.getMetadata().getGeneration();
        Stream.concat(Stream.of(status), status.path("conditions").valueStream())
                .filter(part -> part.path("observedGeneration").asLong() > 0)
                .forEach(part -> ((ObjectNode) part)
                        .put(
                                "observedGeneration",
                                Objects.equals(part.get("observedGeneration").asLong(), generation)
                                        ? Math.toIntExact(copy.getMetadata().getGeneration())
                                        : 0));
        return status;
    }

    /** Creating an object makes its creator the manager of every field, so the original's managers are put back. */
    static Optional<ArrayNode> managers(HasMetadata original, Map<String, String> uids) {
        return Optional.ofNullable(original.getMetadata().getManagedFields())
                .filter(managers -> managers.stream().anyMatch(entry -> !OPERATORS_MANAGER.equals(entry.getManager())))
                .flatMap(managers -> Json.read(remap(Json.write(managers), original, uids), ArrayNode.class));
    }

    /**
     * The garbage collector deletes an object whose owner is missing, so such a reference is dropped. An object that is
     * being deleted keeps it, because it may be all that holds back a termination.
     */
    private static List<OwnerReference> owners(HasMetadata original, Map<String, String> uids) {
        return original.getMetadata().getOwnerReferences().stream()
                .filter(owner -> uids.containsKey(owner.getUid())
                        || (isBeingDeleted(original) && owner.getApiVersion().startsWith(Names.GROUP + "/")))
                .map(owner -> owner.edit()
                        .withUid(uids.getOrDefault(owner.getUid(), owner.getUid()))
                        .build())
                .toList();
    }

    /** A Secret that was deleted is kept only because a cluster needs it, so its copy is not deleted. */
    static boolean isBeingDeleted(HasMetadata original) {
        return isResource(original) && original.isMarkedForDeletion();
    }

    private static String remap(String text, HasMetadata original, Map<String, String> uids) {
        return Stream.concat(
                        Stream.ofNullable(original.getMetadata().getUid()),
                        original.getMetadata().getOwnerReferences().stream().map(OwnerReference::getUid))
                .reduce(text, (so, uid) -> so.replace(uid, uids.getOrDefault(uid, uid)));
    }

    private static void putChanges(
            ObjectNode patch, String field, ObjectNode wanted, ObjectNode seen, boolean addOnly) {
        ObjectNode changes = Json.object();
        wanted.forEachEntry((key, value) -> {
            if (addOnly ? !seen.has(key) : !value.equals(seen.get(key))) {
                changes.set(key, value);
            }
        });
        seen.forEachEntry((key, value) -> {
            if (!addOnly && !wanted.has(key)) {
                changes.putNull(key);
            }
        });
        if (!changes.isEmpty()) {
            patch.set(field, changes);
        }
    }

    /** Empty values are dropped, because the typed classes write some that a manifest leaves out. */
    private static ObjectNode content(HasMetadata object) {
        ObjectNode content = ((ObjectNode) Json.tree(object)).retain(CONTENT);
        content.properties()
                .removeIf(entry -> !entry.getKey().equals("spec")
                        && (entry.getValue().isNull()
                                || entry.getValue().asText().equals("Opaque")
                                || (entry.getValue().isObject()
                                        && entry.getValue().isEmpty())));
        return Json.read(content.toString(), ObjectNode.class).orElseThrow();
    }

    private static ObjectNode annotations(HasMetadata original) {
        ObjectNode annotations = map(original, "annotations");
        String created = original.getMetadata().getCreationTimestamp();
        if (ObjectSet.is(Machine.class, original) && created != null && !annotations.has(Names.CREATED)) {
            annotations.put(Names.CREATED, created);
        }
        return annotations;
    }

    private static ObjectNode map(HasMetadata object, String field) {
        return ((ObjectNode) Json.tree(object.getMetadata())).withObjectProperty(field);
    }

    static boolean isSlipways(String name) {
        return name.contains(Names.GROUP + "/");
    }
}
