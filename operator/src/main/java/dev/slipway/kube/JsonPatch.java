package dev.slipway.kube;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.HasMetadata;

/** An RFC 6902 patch, for edits that need a finer precondition than the resource version. */
public final class JsonPatch {
    private final ArrayNode operations = Json.object().arrayNode();

    /** Starts a patch that applies to this object alone, and not to a later one of the same name. */
    public static JsonPatch of(HasMetadata seen) {
        return new JsonPatch().test("/metadata/uid", seen.getMetadata().getUid());
    }

    /** Escapes a map key for use in a path. */
    public static String segment(String key) {
        return key.replace("~", "~0").replace("/", "~1");
    }

    public JsonPatch test(String path, Object value) {
        operation("test", path).set("value", Json.tree(value));
        return this;
    }

    public JsonPatch add(String path, Object value) {
        operation("add", path).set("value", Json.tree(value));
        return this;
    }

    public JsonPatch remove(String path) {
        operation("remove", path);
        return this;
    }

    public boolean changesSomething() {
        return operations
                .valueStream()
                .anyMatch(operation -> !operation.path("op").asText().equals("test"));
    }

    private ObjectNode operation(String op, String path) {
        return operations.addObject().put("op", op).put("path", path);
    }

    @Override
    public String toString() {
        return Json.write(operations);
    }
}
