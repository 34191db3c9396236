package dev.slipway.cli.move;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.api.Names;
import dev.slipway.cluster.objects.ObjectSet;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds what the source's CRDs allow and the destination's would drop or refuse. */
final class CrdCheck {
    static final String PATH = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/";

    private CrdCheck() {}

    static Optional<String> problem(ApiObjects source, ApiObjects destination) {
        return ObjectSet.KINDS.stream()
                .flatMap(kind -> problem(source, destination, HasMetadata.getFullResourceName(kind)).stream())
                .findFirst()
                .map(what -> what + "; apply the crds/ of the source's release, or a later one, to the destination");
    }

    private static Optional<String> problem(ApiObjects source, ApiObjects destination, String name) {
        Optional<JsonNode> theirs = schema(destination, name);
        if (theirs.isEmpty()) {
            return Optional.of("the destination has no CRD " + name);
        }
        return schema(source, name)
                .flatMap(ours -> missing(ours, theirs.get(), "").findFirst())
                .map(field -> "the destination's CRD " + name + " lacks " + field.substring(1));
    }

    private static Optional<JsonNode> schema(ApiObjects server, String name) {
        return server.find(PATH + name).stream()
                .flatMap(crd -> crd.at("/spec/versions").valueStream())
                .filter(version -> version.path("name").asText().equals(Names.VERSION))
                .map(version -> version.at("/schema/openAPIV3Schema"))
                .findFirst();
    }

    static Stream<String> missing(JsonNode ours, JsonNode theirs, String path) {
        if (theirs.isMissingNode()) {
            return Stream.of(path);
        }
        Stream<String> values = ours.path("enum")
                .valueStream()
                .filter(value ->
                        theirs.has("enum") && theirs.get("enum").valueStream().noneMatch(value::equals))
                .map(value -> path + ": " + value.asText());
        Stream<String> fields = ours.path("properties")
                .propertyStream()
                .flatMap(field -> missing(
                        field.getValue(), theirs.path("properties").path(field.getKey()), path + "." + field.getKey()));
        Stream<String> elements = Stream.of("items", "additionalProperties")
                .filter(ours::has)
                .flatMap(part -> missing(ours.get(part), theirs.path(part), path + "[]"));
        return Stream.of(values, fields, elements).flatMap(found -> found);
    }
}
