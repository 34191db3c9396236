package dev.slipway.nodeclass;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.api.ContentReference;
import dev.slipway.api.ContentSource;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import dev.slipway.api.NodeClass;
import dev.slipway.api.NodeClassSpec;
import dev.slipway.api.Problem;
import dev.slipway.kube.ConfigObjects;
import dev.slipway.kube.Json;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Secret;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Fetches what a class's fields take from ConfigMaps, and checks that what they take from Secrets is there. */
public final class Contents {
    private final ConfigObjects objects;

    public Contents(ConfigObjects objects) {
        this.objects = objects;
    }

    /**
     * The spec with ConfigMap content inline. Secret content stays a reference.
     *
     * @throws InvalidInputException naming each object or key that is missing
     */
    public NodeClassSpec inline(NodeClass nodeClass) {
        NodeClassSpec spec = nodeClass.getSpec();
        List<Problem> problems = new ArrayList<>();
        Map<String, String> inlined = new HashMap<>();
        for (ContentReference reference : spec.contentSources()) {
            ContentSource source = reference.source();
            String field = reference.field();
            try {
                if (source.secretKeyRef() != null) {
                    requireInSecret(Key.of(nodeClass), source.secretKeyRef(), field + ".secretKeyRef");
                } else if (source.configMapKeyRef() != null && field.endsWith(".contentFrom")) {
                    inlined.put(
                            reference.holder(),
                            fromConfigMap(Key.of(nodeClass), source.configMapKeyRef(), field + ".configMapKeyRef"));
                }
            } catch (InvalidInputException e) {
                problems.addAll(e.problems());
            }
        }
        if (!problems.isEmpty()) {
            throw new InvalidInputException(problems);
        }
        return inlined.isEmpty()
                ? spec
                : Json.edit(
                        spec,
                        NodeClassSpec.class,
                        tree -> inlined.forEach((holder, base64) -> tree.withObject(holder)
                                .put("contentBase64", base64)
                                .remove("contentFrom")));
    }

    private String fromConfigMap(Key owner, ContentSource.KeyRef ref, String field) {
        ConfigMap map =
                objects.configMap(owner.sibling(ref.name())).orElseThrow(() -> missing("ConfigMap", owner, ref, field));
        return Optional.ofNullable(map.getData().get(ref.key()))
                .map(text -> Base64.getEncoder().encodeToString(text.getBytes(UTF_8)))
                .or(() -> Optional.ofNullable(map.getBinaryData().get(ref.key())))
                .orElseThrow(() -> missingKey("ConfigMap", ref, field));
    }

    private void requireInSecret(Key owner, ContentSource.KeyRef ref, String field) {
        Secret secret =
                objects.secret(owner.sibling(ref.name())).orElseThrow(() -> missing("Secret", owner, ref, field));
        if (!secret.getData().containsKey(ref.key())) {
            throw missingKey("Secret", ref, field);
        }
    }

    private static InvalidInputException missing(String kind, Key owner, ContentSource.KeyRef ref, String field) {
        return new InvalidInputException(
                field + ".name",
                kind + " " + owner.sibling(ref.name()) + " does not exist; create it, or correct the name");
    }

    private static InvalidInputException missingKey(String kind, ContentSource.KeyRef ref, String field) {
        return new InvalidInputException(
                field + ".key", kind + " " + ref.name() + " has no key " + ref.key() + "; add it, or correct the key");
    }

    /**
     * Copies the Secret keys that a class in the owner's namespace names.
     *
     * @throws InvalidInputException naming the first object or key that is missing
     */
    SecretContents secrets(Key owner, NodeClassSpec spec) {
        Map<String, Secret> read = new HashMap<>();
        Map<String, String> copies = new HashMap<>();
        for (ContentReference reference : spec.contentSources()) {
            ContentSource.KeyRef ref = reference.source().secretKeyRef();
            if (ref != null) {
                String field = reference.field() + ".secretKeyRef";
                // Each is read once, so that a key and its certificate come from the same version.
                Secret secret = read.computeIfAbsent(
                        ref.name(),
                        name -> objects.secret(owner.sibling(name))
                                .orElseThrow(() -> missing("Secret", owner, ref, field)));
                copies.put(
                        SecretContents.name(ref),
                        Optional.ofNullable(secret.getData().get(ref.key()))
                                .orElseThrow(() -> missingKey("Secret", ref, field)));
            }
        }
        return new SecretContents(copies);
    }
}
