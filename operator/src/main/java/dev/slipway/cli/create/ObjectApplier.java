package dev.slipway.cli.create;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.net.UrlEscapers;
import dev.slipway.api.Names;
import dev.slipway.cli.move.ApiObjects;
import dev.slipway.target.client.ApiManifestApplier;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import java.util.Comparator;
import java.util.List;

/** Does {@code kubectl apply}. It may be repeated after any failure. */
record ObjectApplier(KubernetesClient client) {
    private static final List<String> FIRST = List.of("Namespace", "CustomResourceDefinition", "Secret", "ConfigMap");

    void apply(List<ObjectNode> manifests) {
        manifests.stream()
                .sorted(Comparator.comparingInt(ObjectApplier::rank))
                .forEach(manifest -> apply(manifest.deepCopy()));
    }

    /** The pools go before the other kinds, which may wait for a webhook that can run only on a worker. */
    private static int rank(ObjectNode manifest) {
        int first = FIRST.indexOf(manifest.path("kind").asText());
        boolean isSlipways = manifest.path("apiVersion").asText().startsWith(Names.GROUP + "/");
        return first >= 0 ? first : FIRST.size() + (isSlipways ? 0 : 1);
    }

    private void apply(ObjectNode manifest) {
        ResourceDefinitionContext type = new ApiManifestApplier(client).typeOf(manifest);
        ObjectNode metadata = manifest.withObjectProperty("metadata");
        String given = metadata.path("namespace").asText();
        String namespace = given.isEmpty() ? "default" : given;
        if (type.isNamespaceScoped()) {
            metadata.put("namespace", namespace);
        } else {
            metadata.remove("namespace");
        }
        String apiVersion = manifest.path("apiVersion").asText();
        String collection = (apiVersion.contains("/") ? "/apis/" : "/api/") + apiVersion
                + (type.isNamespaceScoped() ? "/namespaces/" + escape(namespace) : "") + "/" + type.getPlural();
        String name = escape(metadata.path("name").asText());
        ApiObjects server = new ApiObjects(client);
        ClientSideApply.merge((ObjectNode) server.find(collection + "/" + name).orElse(null), manifest)
                .ifPresent(merged -> server.write(collection, name, merged, "kubectl-client-side-apply"));
    }

    private static String escape(String segment) {
        return UrlEscapers.urlPathSegmentEscaper().escape(segment);
    }
}
