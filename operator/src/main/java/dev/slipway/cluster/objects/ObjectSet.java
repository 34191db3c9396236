package dev.slipway.cluster.objects;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.api.Cluster;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdMember;
import dev.slipway.api.EtcdRestore;
import dev.slipway.api.Host;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSet;
import dev.slipway.api.Names;
import dev.slipway.api.NodeClass;
import dev.slipway.kube.Json;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Slipway's objects, with their statuses, and the Secrets and ConfigMaps that they need. Secrets and ConfigMaps come first,
 * and an owner comes before what it owns. The objects may be shared with a cache, so never change one.
 */
public record ObjectSet(List<HasMetadata> objects) {
    /** Slipway's kinds, each before those that it owns. */
    public static final List<Class<? extends HasMetadata>> KINDS = List.of(
            NodeClass.class,
            Host.class,
            Cluster.class,
            EtcdCluster.class,
            EtcdMember.class,
            MachineSet.class,
            Machine.class,
            EtcdRestore.class);

    private static final List<Class<? extends HasMetadata>> ALL_KINDS = Stream.concat(
                    Stream.of(ConfigMap.class, Secret.class), KINDS.stream())
            .toList();
    private static final List<String> NAMES =
            ALL_KINDS.stream().map(HasMetadata::getKind).toList();

    @JsonIgnoreProperties({"apiVersion", "kind"})
    private record Items(List<GenericKubernetesResource> items) {}

    public ObjectSet {
        objects = objects.stream()
                .sorted(Comparator.<HasMetadata>comparingInt(object -> NAMES.indexOf(object.getKind()))
                        .thenComparing(object -> Key.of(object).toString()))
                .toList();
    }

    public static ObjectSet ofNamespace(ObjectSource source, String namespace) {
        return References.complete(source, namespace, list(source, namespace), secret -> true);
    }

    /**
     * Returns a Cluster, or an EtcdCluster that stands alone, with its machines, pools, classes and Hosts.
     *
     * @param isHome whether the objects are stored in that cluster, so that workers with no clusterName join it too
     */
    public static ObjectSet ofCluster(ObjectSource source, Key cluster, boolean isHome) {
        List<HasMetadata> own = ClusterMembers.select(list(source, cluster.namespace()), cluster.name(), isHome);
        Set<String> parents = own.stream().map(ObjectSet::describe).collect(Collectors.toSet());
        return References.complete(
                source, cluster.namespace(), own, secret -> parents.contains(Names.annotation(secret, Names.PARENT)));
    }

    /** Reads a Kubernetes List. It is empty if the text is not one, or holds a kind that a set cannot. */
    public static Optional<ObjectSet> parse(String json) {
        return Json.read(json, Items.class)
                .map(Items::items)
                .filter(items -> items.stream()
                        .allMatch(item -> item != null && NAMES.contains(item.getKind()) && item.getMetadata() != null))
                .map(items -> new ObjectSet(List.copyOf(items)));
    }

    /** Returns a Kubernetes List, which holds private keys. */
    public String toJson() {
        return Json.write(Map.of("apiVersion", "v1", "kind", "List", "items", objects));
    }

    public <T extends HasMetadata> List<T> all(Class<T> kind) {
        return objects.stream()
                .filter(object -> is(kind, object))
                .map(object -> as(kind, object))
                .toList();
    }

    public ObjectSet filter(Predicate<HasMetadata> keep) {
        return new ObjectSet(objects.stream().filter(keep).toList());
    }

    /** Tests whether this set has an object of the same kind, namespace and name. */
    public Predicate<HasMetadata> names() {
        Set<String> names = objects.stream().map(ObjectSet::identity).collect(Collectors.toSet());
        return object -> names.contains(identity(object));
    }

    /** Returns these objects, which must be in one namespace, with the Secrets and ConfigMaps that they name. */
    public static ObjectSet withReferences(ObjectSource source, String namespace, List<HasMetadata> objects) {
        return References.complete(source, namespace, objects, secret -> false);
    }

    /** Whether this is a Secret or a ConfigMap that Slipway did not make, and so must never delete. */
    public static boolean isUsersConfig(HasMetadata object) {
        return is(ConfigMap.class, object)
                || (is(Secret.class, object)
                        && Names.annotation(object, Names.PARENT) == null
                        && !Json.tree(object).path("type").asText().startsWith(Names.GROUP + "/"));
    }

    public static boolean is(Class<? extends HasMetadata> kind, HasMetadata object) {
        return HasMetadata.getKind(kind).equals(object.getKind());
    }

    public static Class<? extends HasMetadata> classOf(HasMetadata object) {
        return ALL_KINDS.get(NAMES.indexOf(object.getKind()));
    }

    /** Returns {@code KIND/NAME}. */
    public static String describe(HasMetadata object) {
        return object.getKind() + "/" + Names.of(object);
    }

    static <T extends HasMetadata> T as(Class<T> kind, HasMetadata object) {
        return kind.isInstance(object)
                ? kind.cast(object)
                : Json.read(Json.write(object), kind)
                        .orElseThrow(() -> new InvalidInputException(
                                describe(object), "has a value that this release does not know; use a newer slipway"));
    }

    static JsonNode specOf(HasMetadata object) {
        return Json.tree(object).path("spec");
    }

    private static String identity(HasMetadata object) {
        return object.getKind() + "/" + Key.of(object);
    }

    private static List<HasMetadata> list(ObjectSource source, String namespace) {
        return KINDS.stream()
                .flatMap(kind -> source.list(kind, namespace).stream())
                .toList();
    }

    /** The objects stay out, because some are keys. */
    @Override
    public String toString() {
        return objects.size() + " objects";
    }
}
