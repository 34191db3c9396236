package dev.slipway.sim;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.api.Machine;
import dev.slipway.kube.Json;
import dev.slipway.kube.JsonPatch;
import dev.slipway.kube.Recent;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;

/** Test objects are written as YAML, as users write them. */
public final class Yaml {
    static final KubernetesSerialization SERIALIZATION = new KubernetesSerialization();

    public static final String CLASS = """
            metadata: {name: general, namespace: default}
            spec:
              aws: {region: eu-west-1, image: {ssmParameter: /node}, subnets: {tags: {a: b}}, securityGroups: {ids: [sg-0a1b2c3d]}}
              instanceTypes: [m7i.large, m6i.large]
            """;

    /** Every schedule reads the same few texts. */
    private static final Recent<String, JsonNode> PARSED = new Recent<>(256);

    private Yaml() {}

    public static <T> T read(Class<T> type, String yaml) {
        JsonNode tree = PARSED.get(yaml).orElseGet(() -> SERIALIZATION.unmarshal("---\n" + yaml, JsonNode.class));
        PARSED.put(yaml, tree);
        return SERIALIZATION.convertValue(tree, type);
    }

    public static Machine machine(String name, String moreSpec) {
        return read(
                Machine.class,
                "metadata: {name: %s, namespace: default}\nspec: {nodeClassName: general, %s}"
                        .formatted(name, moreSpec));
    }

    public static <T> T patched(T object, Class<T> type, JsonPatch patch) {
        return SERIALIZATION.convertValue(patched(SERIALIZATION.convertValue(object, ObjectNode.class), patch), type);
    }

    static ObjectNode patched(ObjectNode tree, JsonPatch patch) {
        JsonNode operations = Json.read(patch.toString(), JsonNode.class).orElseThrow();
        return (ObjectNode) io.fabric8.zjsonpatch.JsonPatch.apply(operations, tree);
    }
}
