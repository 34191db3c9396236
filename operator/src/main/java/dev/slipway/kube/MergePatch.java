package dev.slipway.kube;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.api.Names;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.OwnerReference;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An RFC 7386 patch. Whole objects are never written back, as that would drop fields that this release does not know. */
public final class MergePatch {
    private final ObjectNode root = Json.object();

    /** A null value removes the annotation. */
    public MergePatch annotation(String name, @Nullable String value) {
        metadata().withObjectProperty("annotations").put(name, value);
        return this;
    }

    /** Adds nothing to the patch if the object lacks the annotation. */
    public MergePatch removeAnnotation(HasMetadata seen, String name) {
        return Names.annotation(seen, name) == null ? this : annotation(name, null);
    }

    /** A null value removes the label. */
    public MergePatch label(String name, @Nullable String value) {
        metadata().withObjectProperty("labels").put(name, value);
        return this;
    }

    public MergePatch owners(List<OwnerReference> owners) {
        metadata().set("ownerReferences", Json.tree(owners));
        return this;
    }

    public boolean isEmpty() {
        return root.isEmpty();
    }

    public MergePatch spec(String field, @Nullable Object value) {
        root.withObjectProperty("spec").set(field, Json.tree(value));
        return this;
    }

    /** Sets the field whole, if it differs. A merge alone would leave the keys that {@code wanted} lacks. */
    public MergePatch replaceSpec(String field, @Nullable Object seen, @Nullable Object wanted) {
        if (Objects.equals(seen, wanted)) {
            return this;
        }
        return spec(field, replacement(Json.tree(seen), Json.tree(wanted)));
    }

    /** Replaces the whole spec in the same way. */
    public MergePatch replaceSpec(Object seen, Object wanted) {
        return seen.equals(wanted) ? this : field("spec", replacement(Json.tree(seen), Json.tree(wanted)));
    }

    private static JsonNode replacement(JsonNode seen, JsonNode wanted) {
        if (wanted instanceof ObjectNode fields) {
            seen.properties()
                    .forEach(old -> fields.set(
                            old.getKey(),
                            fields.has(old.getKey())
                                    ? replacement(old.getValue(), fields.get(old.getKey()))
                                    : fields.nullNode()));
        }
        return wanted;
    }

    /** Sets a top-level field, such as a Secret's {@code data}. */
    public MergePatch field(String name, Object value) {
        root.set(name, Json.tree(value));
        return this;
    }

    public MergePatch addFinalizer(HasMetadata seen, String finalizer) {
        return finalizers(Stream.concat(seen.getFinalizers().stream(), Stream.of(finalizer))
                .distinct());
    }

    public MergePatch removeFinalizer(HasMetadata seen, String finalizer) {
        return finalizers(seen.getFinalizers().stream().filter(other -> !other.equals(finalizer)));
    }

    /** Returns the patch with the resource version of {@code seen} as its optimistic lock. */
    public ObjectNode lockedTo(HasMetadata seen) {
        ObjectNode locked = root.deepCopy();
        locked.withObjectProperty("metadata")
                .put("resourceVersion", seen.getMetadata().getResourceVersion());
        return locked;
    }

    /** Applies a patch as an API server does. This may change {@code target}. */
    public static JsonNode apply(JsonNode target, JsonNode patch) {
        if (!patch.isObject()) {
            return patch;
        }
        ObjectNode result = target instanceof ObjectNode object ? object : Json.object();
        patch.forEachEntry((name, value) -> {
            if (value.isNull()) {
                result.remove(name);
            } else {
                result.set(name, apply(result.path(name), value));
            }
        });
        return result;
    }

    private MergePatch finalizers(Stream<String> finalizers) {
        metadata().set("finalizers", Json.tree(finalizers.toList()));
        return this;
    }

    private ObjectNode metadata() {
        return root.withObjectProperty("metadata");
    }
}
