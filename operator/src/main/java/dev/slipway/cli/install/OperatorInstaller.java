package dev.slipway.cli.install;

import static dev.slipway.cli.install.OperatorManifests.ENV_SECRET;
import static dev.slipway.cli.install.OperatorManifests.NAME;
import static dev.slipway.cli.install.OperatorManifests.NAMESPACE;
import static dev.slipway.cli.install.OperatorManifests.SETTINGS;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.api.Names;
import dev.slipway.kube.Json;
import dev.slipway.target.OperatorPods;
import dev.slipway.target.client.ApiManifestApplier;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * Puts {@link OperatorManifests} into a cluster. Every method may be repeated, and none waits: the caller polls the two
 * that say what is missing, and retries after a {@link KubernetesClientException}.
 */
public record OperatorInstaller(KubernetesClient client) {
    /** Helm's own name, or a later {@code helm upgrade} would conflict over every field that it changes. */
    private static final String FIELD_MANAGER = "helm";

    /** Applies the CRDs and the namespaces, so that the user's own objects can follow. */
    public void prepare(OperatorManifests manifests) {
        apply(OperatorManifests.crds());
        apply(manifests.namespaceObjects());
    }

    /** Names a CRD that the API server does not serve yet. */
    public Optional<String> whyCrdsAreNotServed() {
        for (ObjectNode crd : OperatorManifests.crds()) {
            String name = crd.at("/metadata/name").asText();
            try {
                if (client.raw("/apis/%s/%s/%s?limit=1"
                                .formatted(
                                        Names.GROUP,
                                        Names.VERSION,
                                        crd.at("/spec/names/plural").asText()))
                        == null) {
                    return Optional.of("waiting for the API server to serve " + name);
                }
            } catch (KubernetesClientException e) {
                // The answer while the watch cache of a new kind fills.
                if (e.getCode() != 429) {
                    throw e;
                }
                return Optional.of("waiting for the API server to serve " + name);
            }
        }
        return Optional.empty();
    }

    /**
     * Applies the rest. The pods use the registry credentials that are in their namespace by now, and are replaced if
     * {@link OperatorManifests#ENV_SECRET} has changed since the last call.
     */
    public void install(OperatorManifests manifests) {
        List<Secret> secrets = client.secrets().inNamespace(NAMESPACE).list().getItems().stream()
                .filter(secret -> isPullSecret(secret) || Names.of(secret).equals(ENV_SECRET))
                .map(this::protect)
                .toList();
        apply(manifests.objects(
                secrets.stream()
                        .filter(OperatorInstaller::isPullSecret)
                        .map(Names::of)
                        .toList(),
                secrets.stream()
                        .filter(secret -> Names.of(secret).equals(ENV_SECRET))
                        .findFirst()
                        .map(secret -> secret.getMetadata().getResourceVersion())
                        .orElse(null)));
    }

    /**
     * Says why one of these Nodes has no ready operator of the present settings, in the kubelet's words. The caller names
     * the Nodes because a restored cluster still lists ready pods on machines that are gone.
     */
    public Optional<String> whyNotRunning(Collection<String> controlPlaneNodes) {
        DaemonSet set =
                client.apps().daemonSets().inNamespace(NAMESPACE).withName(NAME).get();
        if (set == null) {
            return Optional.of("the DaemonSet " + NAMESPACE + "/" + NAME + " does not exist");
        }
        List<Pod> pods = client
                .pods()
                .inNamespace(NAMESPACE)
                .withLabels(set.getSpec().getSelector().getMatchLabels())
                .list()
                .getItems()
                .stream()
                .filter(pod -> isCurrent(pod, set.getSpec().getTemplate()))
                .toList();
        return controlPlaneNodes.stream()
                .sorted()
                .flatMap(node -> OperatorPods.whyNotReady(node, pods).stream())
                .findFirst();
    }

    private static boolean isPullSecret(Secret secret) {
        return "kubernetes.io/dockerconfigjson".equals(secret.getType());
    }

    /** The loss of such a Secret would show only when the next pod starts. A second patch changes nothing. */
    private Secret protect(Secret secret) {
        ObjectNode patch = OperatorManifests.protect(Json.object());
        return client.secrets()
                .inNamespace(NAMESPACE)
                .withName(Names.of(secret))
                .patch(PatchContext.of(PatchType.JSON_MERGE), patch.toString());
    }

    private static boolean isCurrent(Pod pod, PodTemplateSpec template) {
        return Objects.equals(
                Names.annotation(pod, SETTINGS),
                template.getMetadata().getAnnotations().get(SETTINGS));
    }

    private void apply(List<ObjectNode> objects) {
        ApiManifestApplier applier = new ApiManifestApplier(client, FIELD_MANAGER);
        objects.forEach(object -> applier.apply(object.toString()));
    }
}
