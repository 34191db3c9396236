package dev.slipway.cli.create;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import org.junit.jupiter.api.Test;

class ClientSideApplyTest {
    @Test
    void leavesTheAnnotationThatKubectlWouldAndThenHasNothingToDo() {
        ObjectNode manifest = yaml("{metadata: {namespace: n, name: c}, kind: ConfigMap, data: {b: 'a && <b>', a: ü}}");
        ObjectNode created = ClientSideApply.merge(null, manifest).orElseThrow();

        assertThat(created.at("/metadata/annotations")
                        .path("kubectl.kubernetes.io/last-applied-configuration")
                        .asText())
                .isEqualTo("{\"data\":{\"a\":\"ü\",\"b\":\"a \\u0026\\u0026 \\u003cb\\u003e\"},\"kind\":\"ConfigMap\","
                        + "\"metadata\":{\"annotations\":{},\"name\":\"c\",\"namespace\":\"n\"}}\n");
        assertThat(ClientSideApply.merge(created, manifest)).isEmpty();
    }

    @Test
    void removesWhatLeftTheManifestAndKeepsWhatControllersWrote() {
        ObjectNode live = ClientSideApply.merge(
                        null,
                        yaml("{metadata: {name: w, labels: {team: a}}, spec: {zones: [a, b], rollout: {maxSurge: 2}}}"))
                .orElseThrow();
        live.withObject("/metadata/labels").put("theirs", "1");
        live.withObject("/metadata/annotations").put("slipway.dev/state", "{}");
        live.withObject("/spec").put("replicas", 1);
        live.withObject("/status").put("replicas", 1);

        ObjectNode merged = ClientSideApply.merge(live, yaml("{metadata: {name: w}, spec: {zones: [c]}}"))
                .orElseThrow();

        assertThat(merged.get("spec")).isEqualTo(yaml("{zones: [c], replicas: 1}"));
        assertThat(merged.at("/metadata/labels")).isEqualTo(yaml("{theirs: '1'}"));
        assertThat(merged.at("/metadata/annotations").has("slipway.dev/state")).isTrue();
        assertThat(merged.get("status")).isEqualTo(live.get("status"));
    }

    @Test
    void aKeyThatLeavesStringDataLeavesTheSecret() {
        ObjectNode live = ClientSideApply.merge(null, yaml("{kind: Secret, stringData: {a: one, b: two}}"))
                .orElseThrow();

        assertThat(ClientSideApply.merge(live, yaml("{kind: Secret, stringData: {a: one}}"))
                        .orElseThrow()
                        .get("data"))
                .isEqualTo(yaml("{a: b25l}"));
    }

    @Test
    void takesNoStatusOrIdentityFromAManifestThatKubectlGetPrinted() {
        ObjectNode created = ClientSideApply.merge(
                        null, yaml("{metadata: {name: c, uid: u, resourceVersion: '7'}, status: {readyReplicas: 3}}"))
                .orElseThrow();

        assertThat(created.has("status")).isFalse();
        assertThat(created.get("metadata").fieldNames()).toIterable().doesNotContain("uid", "resourceVersion");
    }

    private static ObjectNode yaml(String text) {
        try {
            return (ObjectNode) new YAMLMapper().readTree(text);
        } catch (JsonProcessingException e) {
            throw new AssertionError(e);
        }
    }
}
