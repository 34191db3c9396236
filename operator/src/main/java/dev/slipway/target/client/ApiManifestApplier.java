package dev.slipway.target.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import dev.slipway.kube.client.ApiConfigObjects;
import dev.slipway.target.ManifestApplier;
import dev.slipway.target.connection.Kubeconfig;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.StatusBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

public record ApiManifestApplier(KubernetesClient client, String fieldManager) implements ManifestApplier {
    private static final ObjectMapper YAML = new YAMLMapper();

    public ApiManifestApplier(KubernetesClient client) {
        this(client, "slipway");
    }

    /** The objects stay untyped, so that no field is lost to a model that is older than the cluster. */
    @Override
    public void apply(String yamlOrJson) {
        for (JsonNode object : objects(yamlOrJson)) {
            client.genericKubernetesResources(typeOf(object))
                    .inNamespace(object.at("/metadata/namespace").asText("default"))
                    .resource(YAML.convertValue(object, GenericKubernetesResource.class))
                    .fieldManager(fieldManager)
                    .forceConflicts()
                    .serverSideApply();
        }
    }

    @Override
    public Optional<ConfigMap> configMap(Key key) {
        return new ApiConfigObjects(client).configMap(key);
    }

    /** fabric8's own look-up skips the core group, and quotes the whole object when it finds nothing. */
    public ResourceDefinitionContext typeOf(JsonNode object) {
        String apiVersion = object.path("apiVersion").asText();
        String kind = object.path("kind").asText();
        return Stream.ofNullable(client.getApiResources(apiVersion))
                .flatMap(group -> group.getResources().stream())
                .filter(resource ->
                        resource.getKind().equals(kind) && !resource.getName().contains("/"))
                .findFirst()
                .map(resource -> ResourceDefinitionContext.fromApiResource(apiVersion, resource))
                .orElseThrow(() -> new KubernetesClientException(new StatusBuilder()
                        .withCode(404)
                        .withMessage("the cluster has no kind " + kind + " in " + apiVersion)
                        .build()));
    }

    private static List<JsonNode> objects(String text) {
        List<JsonNode> objects = new ArrayList<>();
        try (var parser = YAML.createParser(text)) {
            for (int number = 1; parser.nextToken() != null; number++) {
                collect(YAML.readTree(parser), "document " + number, objects);
            }
        } catch (IOException e) {
            throw new InvalidInputException("the manifest", "is not YAML" + Kubeconfig.lineOf(e) + "; correct it");
        }
        return objects;
    }

    private static void collect(JsonNode document, String name, List<JsonNode> objects) {
        if (document.isNull() || (document.isTextual() && document.asText().isEmpty())) {
            return;
        }
        if (document.path("kind").asText().endsWith("List")
                && document.path("items").isArray()) {
            document.path("items").forEach(item -> collect(item, "an item of " + name, objects));
        } else if (Stream.of("/apiVersion", "/kind", "/metadata/name")
                .allMatch(field -> document.at(field).isTextual())) {
            objects.add(document);
        } else {
            throw new InvalidInputException(name, "needs apiVersion, kind and metadata.name");
        }
    }
}
