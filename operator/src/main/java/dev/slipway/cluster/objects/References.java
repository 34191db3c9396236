package dev.slipway.cluster.objects;

import static dev.slipway.cluster.objects.ObjectSet.as;
import static dev.slipway.cluster.objects.ObjectSet.is;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.api.Cluster;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSet;
import dev.slipway.api.Names;
import dev.slipway.kube.Json;
import dev.slipway.kube.OrphanCascade;
import dev.slipway.kube.SecretTexts;
import dev.slipway.machine.MachineContext;
import dev.slipway.machineset.plan.SetState;
import dev.slipway.nodeclass.RevisionStore;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the Secrets and ConfigMaps that some objects need. One that does not exist is left out. */
final class References {
    /** These annotations are JSON, and may name a Secret that the spec has stopped naming. */
    private static final List<String> RECORDS = List.of(Names.LAUNCH, Names.CLAIM, Names.RESTORE);

    private final Set<String> secrets = new TreeSet<>();
    private final Set<String> configMaps = new TreeSet<>();

    private References() {}

    /** @param unnamed which of Slipway's Secrets to take although nothing names them, such as a deleted cluster's keys */
    static ObjectSet complete(
            ObjectSource source, String namespace, List<HasMetadata> objects, Predicate<HasMetadata> unnamed) {
        References named = new References();
        objects.forEach(named::add);
        Map<String, HasMetadata> secrets = new HashMap<>();
        source.list(Secret.class, namespace).stream()
                .filter(secret -> !ObjectSet.isUsersConfig(secret) && !isHandoff(secret) && unnamed.test(secret))
                .forEach(secret -> secrets.put(Names.of(secret), secret));
        named.fetchSecrets(source, namespace, secrets);
        secrets.values().forEach(named::addRevision);
        named.fetchSecrets(source, namespace, secrets);

        List<HasMetadata> all = new ArrayList<>(secrets.values());
        named.configMaps.forEach(
                name -> source.get(ConfigMap.class, new Key(namespace, name)).ifPresent(all::add));
        objects.forEach(object -> all.add(withOrphanRequest(source, object)));
        return new ObjectSet(all);
    }

    private void fetchSecrets(ObjectSource source, String namespace, Map<String, HasMetadata> found) {
        secrets.stream()
                .filter(name -> !found.containsKey(name))
                .forEach(name -> source.get(Secret.class, new Key(namespace, name))
                        .ifPresent(secret -> found.put(name, secret)));
        secrets.clear();
    }

    private void add(HasMetadata object) {
        addFields(ObjectSet.specOf(object));
        RECORDS.forEach(name -> parse(Names.annotation(object, name)).ifPresent(record -> {
            addFields(record);
            add(secrets, record.at("/request/revision"));
        }));
        if (is(Cluster.class, object)) {
            secrets.add(as(Cluster.class, object).kubeconfigSecret().name());
        } else if (is(EtcdCluster.class, object)) {
            EtcdCluster etcd = as(EtcdCluster.class, object);
            Stream.concat(etcd.keySecrets().stream(), Stream.of(etcd.clientSecret()))
                    .forEach(key -> secrets.add(key.name()));
            Stream.ofNullable(Names.annotation(etcd, Names.ETCD_HELD_SECRETS))
                    .flatMap(names -> Stream.of(names.split(",")))
                    .filter(References::isName)
                    .forEach(secrets::add);
        } else if (is(MachineSet.class, object)) {
            SetState.of(as(MachineSet.class, object))
                    .secrets()
                    .forEach(id -> secrets.add(RevisionStore.secretName(object, id)));
        } else if (is(Machine.class, object)) {
            MachineContext.inheritedRevision(as(Machine.class, object)).ifPresent(key -> secrets.add(key.name()));
        }
    }

    /** A pool may launch an earlier revision, with the credentials that its class had then. */
    private void addRevision(HasMetadata secret) {
        if (!ObjectSet.isUsersConfig(secret)) {
            parse(SecretTexts.of(as(Secret.class, secret)).get("revision.json"))
                    .ifPresent(revision -> add(secrets, revision.at("/spec/credentials/secretName")));
        }
    }

    /** The API names every reference in one of these ways, so a new field needs no change here. */
    private void addFields(JsonNode node) {
        node.forEachEntry((field, value) -> {
            if (field.equals("secretName") || field.endsWith("SecretName")) {
                add(secrets, value);
            } else if (field.equals("secretKeyRef")) {
                add(secrets, value.path("name"));
            } else if (field.equals("configMapName")) {
                add(configMaps, value);
            } else if (field.equals("configMapKeyRef")) {
                add(configMaps, value.path("name"));
            }
        });
        node.forEach(this::addFields);
    }

    private static void add(Set<String> names, JsonNode name) {
        if (name.isTextual() && isName(name.asText())) {
            names.add(name.asText());
        }
    }

    /** A free-form field or a damaged record may hold anything, and a name goes into a URL. */
    private static boolean isName(String text) {
        return text.matches("[a-z0-9][-a-z0-9.]{0,252}");
    }

    private static Optional<JsonNode> parse(@Nullable String json) {
        return Optional.ofNullable(json).flatMap(text -> Json.read(text, JsonNode.class));
    }

    /** A handoff works only on the API server that opened it. */
    private static boolean isHandoff(HasMetadata secret) {
        return Names.of(secret).startsWith("slipway-handoff-");
    }

    /** What shows a deletion with {@code --cascade=orphan} does not survive a new UID, but the annotation does. */
    private static HasMetadata withOrphanRequest(ObjectSource source, HasMetadata object) {
        if (!object.isMarkedForDeletion()
                || !(object.hasFinalizer(OrphanCascade.FINALIZER)
                        || source.get(Secret.class, OrphanCascade.markerOf(object))
                                .filter(marker -> !marker.hasOwnerReferenceFor(object))
                                .isPresent())) {
            return object;
        }
        HasMetadata copy =
                Json.read(Json.write(object), GenericKubernetesResource.class).orElseThrow();
        copy.setMetadata(
                copy.getMetadata().edit().addToAnnotations(Names.ORPHAN, "true").build());
        return copy;
    }
}
