package dev.slipway.cli.move;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import dev.slipway.api.Cluster;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.Key;
import dev.slipway.api.MachineSet;
import dev.slipway.api.Names;
import dev.slipway.api.NodeClass;
import dev.slipway.cli.CommandException;
import dev.slipway.cluster.objects.ObjectSet;
import dev.slipway.kube.Json;
import dev.slipway.kube.MergePatch;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.discovery.v1.EndpointSlice;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Writes objects to an API server, and takes them off it, without touching their machines. Each method can be repeated after
 * a failure at any point. The namespace must be held, because its objects are incomplete in the meantime.
 */
public final class ObjectTransfer {
    /** kubectl, Flux and Argo CD all take over the fields of this manager when they apply a manifest. */
    private static final String USERS_MANAGER = "kubectl-client-side-apply";

    private final ApiObjects server;

    public ObjectTransfer(KubernetesClient client) {
        this.server = new ApiObjects(client);
    }

    /** Returns the objects whose name is taken here by one with another spec or other data. */
    public ObjectSet conflicts(ObjectSet set) {
        return set.filter(object -> server.counterpart(object)
                .filter(present -> !Copies.haveSameContent(object, present))
                .isPresent());
    }

    /**
     * Makes each object here what it is in the set, replacing one that differs. A NodeClass's status is left out, so that it
     * shows what the operator here has found, unless the class is paused and so will not be checked.
     */
    public void copy(ObjectSet set) {
        List<HasMetadata> originals = ownersFirst(set);
        Map<String, HasMetadata> copies = counterparts(originals);
        discardUnusable(originals, copies);
        Map<String, String> uids = new ConcurrentHashMap<>();
        KindByKind.forEach(
                originals, original -> copies.put(id(original), write(original, copies.get(id(original)), uids)));
        // No object can be created as deleted. The order counts, because a pool orphans only what was deleted after it.
        originals.stream()
                .filter(Copies::isBeingDeleted)
                .sorted(Comparator.comparing(original -> original.getMetadata().getDeletionTimestamp()))
                .map(original -> requireNonNull(copies.get(id(original))))
                .filter(copy -> !copy.isMarkedForDeletion())
                .forEach(server::delete);
    }

    /** @throws CommandException unless every object is here, with all that {@link #copy} gave it */
    public void verify(ObjectSet set) {
        List<HasMetadata> originals = ownersFirst(set);
        Map<String, HasMetadata> copies = counterparts(originals);
        Map<String, String> uids = new HashMap<>();
        for (HasMetadata original : originals) {
            HasMetadata copy = copies.get(id(original));
            if (copy != null) {
                remember(uids, original, copy);
            }
            if (copy == null || !Copies.isComplete(original, copy, uids)) {
                throw new CommandException("the copy of " + ObjectSet.describe(original)
                        + " differs from the original; stop whatever changes it, such as GitOps or an admission"
                        + " webhook, and run the command again");
            }
        }
    }

    /**
     * Deletes the objects of these names, whatever their finalizers and protections say. A Secret or a ConfigMap that the
     * user made only loses Slipway's finalizers. Those go first, since they can be found only through the others.
     */
    public void remove(ObjectSet set) {
        List<HasMetadata> order =
                new ArrayList<>(set.filter(object -> !Copies.isResource(object)).objects());
        order.addAll(Lists.reverse(set.filter(Copies::isResource).objects()));
        KindByKind.forEach(
                order,
                object -> server.counterpart(object).ifPresent(present -> {
                    if (ObjectSet.isUsersConfig(present) && !Names.isArriving(present)) {
                        release(present);
                    } else {
                        discard(present);
                    }
                }));
    }

    private Map<String, HasMetadata> counterparts(List<HasMetadata> originals) {
        Map<String, HasMetadata> found = new ConcurrentHashMap<>();
        KindByKind.forEach(
                originals, original -> server.counterpart(original).ifPresent(copy -> found.put(id(original), copy)));
        return found;
    }

    private static String id(HasMetadata object) {
        return object.getKind() + "/" + Key.of(object);
    }

    /** Discards what cannot be edited into the original, and whatever the garbage collector would take with that. */
    private void discardUnusable(List<HasMetadata> originals, Map<String, HasMetadata> copies) {
        List<HasMetadata> stale = new ArrayList<>();
        Set<String> staleUids = new HashSet<>();
        for (HasMetadata original : originals) {
            HasMetadata present = copies.get(id(original));
            if (present != null
                    && (!isUsable(original, present)
                            || present.getMetadata().getOwnerReferences().stream()
                                    .anyMatch(owner -> staleUids.contains(owner.getUid())))) {
                stale.add(present);
                staleUids.add(present.getMetadata().getUid());
                copies.remove(id(original));
            }
        }
        KindByKind.forEach(Lists.reverse(stale), this::discard);
    }

    private static boolean isUsable(HasMetadata original, HasMetadata present) {
        return Copies.haveSameContent(original, present)
                && (Copies.isBeingDeleted(original) || !present.isMarkedForDeletion());
    }

    private HasMetadata write(HasMetadata original, @Nullable HasMetadata present, Map<String, String> uids) {
        HasMetadata copy = present != null
                ? present
                : server.create(
                        original,
                        Copies.firstWrite(original, uids),
                        Copies.isWrittenByUser(original) ? USERS_MANAGER : Copies.OPERATORS_MANAGER);
        remember(uids, original, copy);
        ObjectNode completion = Copies.completion(original, copy, uids);
        if (!completion.isEmpty()) {
            copy = merge(copy, completion);
        }
        JsonNode status = Copies.status(original, copy);
        if (status.isObject()
                && (!ObjectSet.is(NodeClass.class, original) || Names.isSet(original, Names.PAUSED))
                && !status.toString().equals(Json.tree(copy).path("status").toString())) {
            copy = server.replaceStatus(copy, status);
        }
        Optional<JsonNode> managers = Copies.managers(original, uids)
                .filter(unused -> present == null || !ObjectSet.isUsersConfig(original))
                .map(JsonNode.class::cast);
        if (managers.isPresent()
                && !managers.get().equals(Json.tree(copy.getMetadata().getManagedFields()))) {
            ObjectNode patch = Json.object();
            patch.withObjectProperty("metadata").set("managedFields", managers.get());
            copy = merge(copy, patch);
        }
        return copy;
    }

    private HasMetadata merge(HasMetadata copy, ObjectNode patch) {
        return server.merge(copy, patch)
                .orElseThrow(() -> new CommandException(
                        ObjectSet.describe(copy) + " was deleted while it was being copied; run the command again"));
    }

    /** Secrets are owned too, and own nothing. A deleted object that nothing holds is as good as gone. */
    private static List<HasMetadata> ownersFirst(ObjectSet set) {
        return set.objects().stream()
                .filter(object -> !Copies.isBeingDeleted(object)
                        || !Copies.finalizers(object).isEmpty())
                .sorted(Comparator.comparing(object -> !Copies.isResource(object)
                        && !object.getMetadata().getOwnerReferences().isEmpty()
                        && !ObjectSet.isUsersConfig(object)))
                .toList();
    }

    private static void remember(Map<String, String> uids, HasMetadata original, HasMetadata copy) {
        if (original.getMetadata().getUid() != null) {
            uids.put(original.getMetadata().getUid(), copy.getMetadata().getUid());
        }
    }

    /**
     * The finalizers go last, because even a held operator would put its own back on an object that is not deleted. The
     * pause keeps the instance if someone ends the hold at that moment. The admission policies ask for the other annotation.
     */
    private void discard(HasMetadata present) {
        if (ObjectSet.is(EtcdCluster.class, present)) {
            removeService(present);
        }
        if (Copies.isResource(present)) {
            ObjectNode patch = Json.object();
            ObjectNode annotations = patch.withObject("/metadata/annotations").put(Names.PAUSED, "true");
            if (ObjectSet.is(MachineSet.class, present)
                    || ObjectSet.is(Cluster.class, present)
                    || present.hasFinalizer("orphan")) {
                annotations.put(Names.ORPHAN, "true");
            }
            server.merge(present, patch);
        }
        server.delete(present);
        ObjectNode patch = Json.object();
        patch.withObjectProperty("metadata").putNull("finalizers");
        server.merge(present, patch);
    }

    void release(HasMetadata present) {
        List<String> others = present.getFinalizers().stream()
                .filter(name -> !Copies.isSlipways(name))
                .toList();
        if (!others.equals(present.getFinalizers())) {
            ObjectNode patch = new MergePatch().lockedTo(present);
            patch.withObjectProperty("metadata").set("finalizers", Json.tree(others));
            server.merge(present, patch);
        }
    }

    /** Whichever operator has the EtcdCluster publishes these again. */
    private void removeService(HasMetadata etcd) {
        Key key = new ObjectSet(List.of(etcd)).all(EtcdCluster.class).get(0).service();
        for (Class<? extends HasMetadata> kind : List.of(Service.class, EndpointSlice.class)) {
            server.get(kind, key)
                    .filter(found -> ObjectSet.describe(etcd).equals(Names.annotation(found, Names.PARENT)))
                    .ifPresent(found -> server.delete(kind, found));
        }
    }
}
