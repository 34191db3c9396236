package dev.slipway.kube;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.OwnerReference;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A narrow edit. Whole objects are never written back: that would drop what this release does not know. */
public final class MergePatch {
    private final ObjectNode root = Json.object();

    /** A null value removes the annotation. */
    public MergePatch annotation(String name, @Nullable String value) {
        metadata().withObjectProperty("annotations").put(name, value);
        return this;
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

    /** Likewise, for the whole spec. */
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

    /** A field beside {@code metadata}, such as a Secret's {@code data}. */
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

    /** The patch, made to fail unless the object is still as seen. */
    public ObjectNode lockedTo(HasMetadata seen) {
        ObjectNode locked = root.deepCopy();
        locked.withObjectProperty("metadata")
                .put("resourceVersion", seen.getMetadata().getResourceVersion());
        return locked;
    }

    private MergePatch finalizers(Stream<String> finalizers) {
        metadata().set("finalizers", Json.tree(finalizers.toList()));
        return this;
    }

    private ObjectNode metadata() {
        return root.withObjectProperty("metadata");
    }
}
