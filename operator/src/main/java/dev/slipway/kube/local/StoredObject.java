package dev.slipway.kube.local;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.api.Records;
import io.fabric8.kubernetes.api.model.HasMetadata;
import org.jspecify.annotations.Nullable;

/** One version of one object. The JSON is what is kept, so that fields that this release does not know survive. */
final class StoredObject {
    private static final ObjectMapper MAPPER = Records.newMapper();

    private final ObjectNode tree;
    private volatile @Nullable HasMetadata parsed;

    StoredObject(ObjectNode tree) {
        this.tree = tree;
    }

    ObjectId id() {
        return ObjectId.of(tree);
    }

    ObjectNode copy() {
        return tree.deepCopy();
    }

    boolean matches(ObjectNode other) {
        return tree.equals(other);
    }

    <T extends HasMetadata> T as(Class<T> type) {
        HasMetadata object = parsed;
        if (!type.isInstance(object)) {
            object = MAPPER.convertValue(tree, type);
            parsed = object;
        }
        return type.cast(object);
    }

    String uid() {
        return tree.at("/metadata/uid").asText();
    }

    String version() {
        return tree.at("/metadata/resourceVersion").asText();
    }

    boolean isOwnedBy(String uid) {
        return tree.at("/metadata/ownerReferences")
                .valueStream()
                .anyMatch(owner -> owner.path("uid").asText().equals(uid));
    }

    boolean isDeleted() {
        return tree.at("/metadata/deletionTimestamp").isTextual();
    }

    boolean isGone() {
        return isDeleted() && tree.at("/metadata/finalizers").isEmpty();
    }
}
