package dev.slipway.kube.local;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.api.Key;
import io.fabric8.kubernetes.api.model.HasMetadata;

record ObjectId(String kind, Key key) {
    static ObjectId of(Class<? extends HasMetadata> type, Key key) {
        return new ObjectId(HasMetadata.getKind(type), key);
    }

    static ObjectId of(HasMetadata object) {
        return new ObjectId(object.getKind(), Key.of(object));
    }

    static ObjectId of(JsonNode tree) {
        return new ObjectId(
                tree.path("kind").asText(),
                new Key(
                        tree.at("/metadata/namespace").asText(),
                        tree.at("/metadata/name").asText()));
    }

    @Override
    public String toString() {
        return kind + " " + key;
    }
}
