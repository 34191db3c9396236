package dev.slipway.cli.move;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.api.Key;
import dev.slipway.cluster.objects.ObjectSet;
import dev.slipway.cluster.objects.ObjectSource;
import dev.slipway.kube.Json;
import dev.slipway.kube.JsonPatch;
import dev.slipway.kube.client.Clients;
import dev.slipway.kube.client.Patches;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.internal.OperationSupport;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An API server's objects as they are stored. The typed classes would drop field managers, and fields of later releases. */
public final class ApiObjects extends OperationSupport implements ObjectSource {
    private static final String JSON_TYPE = "application/json";

    public ApiObjects(KubernetesClient client) {
        super(client);
    }

    /** @param namespace null for all */
    @Override
    public List<HasMetadata> list(Class<? extends HasMetadata> kind, @Nullable String namespace) {
        List<HasMetadata> all = new ArrayList<>();
        String next = "";
        do {
            JsonNode page = send(
                    "GET",
                    Patches.path(kind, namespace) + "?limit=" + Clients.PAGE + "&continue="
                            + URLEncoder.encode(next, UTF_8),
                    JSON_TYPE,
                    null);
            // The items of a built-in kind's list do not say what they are.
            page.path("items")
                    .forEach(item -> all.add(parse(((ObjectNode) item)
                            .put("apiVersion", HasMetadata.getApiVersion(kind))
                            .put("kind", HasMetadata.getKind(kind)))));
            next = page.at("/metadata/continue").asText();
        } while (!next.isEmpty());
        return all;
    }

    @Override
    public Optional<HasMetadata> get(Class<? extends HasMetadata> kind, Key key) {
        return find(Patches.path(kind, key.namespace()) + "/" + key.name()).map(ApiObjects::parse);
    }

    /** Returns the object of the same kind and name. */
    Optional<HasMetadata> counterpart(HasMetadata object) {
        return get(ObjectSet.classOf(object), Key.of(object));
    }

    /** Creates an object of any kind, or replaces the version that it names. */
    public void write(String collection, String name, JsonNode object, String manager) {
        boolean exists = object.path("metadata").has("resourceVersion");
        send(
                exists ? "PUT" : "POST",
                collection + (exists ? "/" + name : "") + "?fieldValidation=Strict&fieldManager=" + manager,
                JSON_TYPE,
                object.toString());
    }

    public Optional<JsonNode> find(String path) {
        return unlessGone("GET", path, JSON_TYPE, null);
    }

    HasMetadata create(HasMetadata like, JsonNode body, String manager) {
        String path = Patches.path(ObjectSet.classOf(like), like.getMetadata().getNamespace());
        return parse(
                send("POST", path + "?fieldValidation=Strict&fieldManager=" + manager, JSON_TYPE, body.toString()));
    }

    /** Returns empty if the object is gone. The UID keeps the patch from a later object of the same name. */
    Optional<HasMetadata> merge(HasMetadata seen, ObjectNode patch) {
        patch.withObjectProperty("metadata").put("uid", seen.getMetadata().getUid());
        return merge(path(seen), patch.toString()).map(ApiObjects::parse);
    }

    Optional<JsonNode> merge(String path, String patch) {
        return unlessGone("PATCH", path, "application/merge-patch+json", patch);
    }

    HasMetadata replaceStatus(HasMetadata seen, JsonNode status) {
        String patch = JsonPatch.of(seen).add("/status", status).toString();
        return parse(send("PATCH", path(seen) + "/status", "application/json-patch+json", patch));
    }

    void delete(HasMetadata seen) {
        delete(ObjectSet.classOf(seen), seen);
    }

    void delete(Class<? extends HasMetadata> kind, HasMetadata seen) {
        ObjectNode options = Json.object().put("propagationPolicy", "Background");
        options.withObjectProperty("preconditions")
                .put("uid", seen.getMetadata().getUid());
        unlessGone("DELETE", path(kind, seen), JSON_TYPE, options.toString());
    }

    private static String path(HasMetadata object) {
        return path(ObjectSet.classOf(object), object);
    }

    private static String path(Class<? extends HasMetadata> kind, HasMetadata object) {
        Key key = Key.of(object);
        return Patches.path(kind, key.namespace()) + "/" + key.name();
    }

    private static HasMetadata parse(JsonNode tree) {
        return Json.read(tree.toString(), GenericKubernetesResource.class).orElseThrow();
    }

    private Optional<JsonNode> unlessGone(String method, String path, String type, @Nullable String body) {
        try {
            return Optional.of(send(method, path, type, body));
        } catch (KubernetesClientException e) {
            if (e.getCode() == 404) {
                return Optional.empty();
            }
            throw e;
        }
    }

    private JsonNode send(String method, String path, String type, @Nullable String body) {
        var request = httpClient.newHttpRequestBuilder().uri(Patches.url(config, path));
        try {
            return handleResponse(body == null ? request : request.method(method, type, body), JsonNode.class);
        } catch (IOException e) {
            throw new KubernetesClientException(method + " " + path + " got no answer", e);
        }
    }
}
