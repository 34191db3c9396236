package dev.slipway.cli.create;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.kube.Json;
import java.util.Base64;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Lays a manifest over an object as {@code kubectl apply} does, and leaves the same annotation. So a field that leaves
 * the manifest leaves the object, whether this command or kubectl applies it next.
 */
public final class ClientSideApply {
    private static final String LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

    /** An object's annotations may take 256 KiB in all. */
    private static final int LONGEST = 240 * 1024;

    private static final ObjectMapper SORTING =
            new ObjectMapper().configure(JsonNodeFeature.WRITE_PROPERTIES_SORTED, true);

    private ClientSideApply() {}

    /** Returns the object to write, or empty if this manifest is the one that was applied last. */
    public static Optional<ObjectNode> merge(@Nullable ObjectNode live, ObjectNode manifest) {
        ObjectNode wanted = manifest.deepCopy();
        annotations(wanted).remove(LAST_APPLIED);
        String record = asKubectlWritesIt(wanted);
        ObjectNode merged = live == null ? Json.object() : live.deepCopy();
        String last = annotations(merged).path(LAST_APPLIED).asText();
        if (last.equals(record)) {
            return Optional.empty();
        }
        merge(merged, stored(Json.read(last, ObjectNode.class).orElseGet(Json::object)), stored(wanted));
        annotations(merged).remove(LAST_APPLIED);
        if (record.getBytes(UTF_8).length <= LONGEST) {
            annotations(merged).put(LAST_APPLIED, record);
        }
        return Optional.of(merged);
    }

    private static void merge(ObjectNode object, JsonNode last, JsonNode wanted) {
        last.forEachEntry((name, value) -> {
            if (!wanted.has(name)) {
                object.remove(name);
            }
        });
        wanted.forEachEntry((name, value) -> {
            if (value.isObject() && object.get(name) instanceof ObjectNode inner) {
                merge(inner, last.path(name), value);
            } else if (value.isNull()) {
                object.remove(name);
            } else {
                object.set(name, value);
            }
        });
    }

    /** Drops what only a server may write, as in a manifest that {@code kubectl get} printed, and encodes a Secret. */
    private static ObjectNode stored(ObjectNode manifest) {
        manifest.remove("status");
        manifest.withObjectProperty("metadata").retain("name", "namespace", "labels", "annotations");
        // Without this, dropping a manifest's last label would drop those that controllers wrote.
        manifest.withObjectProperty("metadata").withObjectProperty("labels");
        if (manifest.path("kind").asText().equals("Secret")
                && manifest.remove("stringData") instanceof ObjectNode texts) {
            texts.forEachEntry((key, text) -> manifest.withObjectProperty("data")
                    .put(key, Base64.getEncoder().encodeToString(text.asText().getBytes(UTF_8))));
        }
        return manifest;
    }

    private static ObjectNode annotations(ObjectNode object) {
        return object.withObjectProperty("metadata").withObjectProperty("annotations");
    }

    /** Go sorts the keys, and escapes the characters that matter in HTML. */
    private static String asKubectlWritesIt(ObjectNode manifest) {
        try {
            return SORTING.writeValueAsString(manifest)
                            .replace("<", "\\u003c")
                            .replace(">", "\\u003e")
                            .replace("&", "\\u0026")
                    + "\n";
        } catch (JsonProcessingException e) {
            throw new IllegalStateException("a tree can always be written", e);
        }
    }
}
