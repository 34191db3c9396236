package dev.slipway.sim;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.api.Machine;
import dev.slipway.kube.Json;
import dev.slipway.kube.JsonPatch;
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

    private Yaml() {}

    public static <T> T read(Class<T> type, String yaml) {
        return SERIALIZATION.unmarshal("---\n" + yaml, type);
    }

    public static Machine machine(String name, String moreSpec) {
        return read(
                Machine.class,
                "metadata: {name: %s, namespace: default}\nspec: {nodeClassName: general, %s}"
                        .formatted(name, moreSpec));
    }

    public static <T> T patched(T object, Class<T> type, JsonPatch patch) {
        JsonNode operations = Json.read(patch.toString(), JsonNode.class).orElseThrow();
        return SERIALIZATION.convertValue(
                io.fabric8.zjsonpatch.JsonPatch.apply(operations, SERIALIZATION.convertValue(object, JsonNode.class)),
                type);
    }
}
