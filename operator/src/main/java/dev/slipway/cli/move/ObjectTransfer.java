package dev.slipway.cli.move;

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
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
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
        IdentityHashMap<HasMetadata, HasMetadata> present = keepUsable(set);
        Map<String, String> uids = new HashMap<>();
        List<Map.Entry<HasMetadata, HasMetadata>> deleted = new ArrayList<>();
        for (HasMetadata original : ownersFirst(set)) {
            if (Copies.isBeingDeleted(original) && Copies.finalizers(original).isEmpty()) {
                continue;
            }
            HasMetadata copy = write(original, present.get(original), uids);
            if (Copies.isBeingDeleted(original) && !copy.isMarkedForDeletion()) {
                deleted.add(Map.entry(original, copy));
            }
        }
        // No object can be created as deleted. The order counts, because a pool orphans only what was deleted after it.
        deleted.sort(Comparator.comparing(pair -> pair.getKey().getMetadata().getDeletionTimestamp()));
        deleted.forEach(pair -> server.delete(pair.getValue()));
    }

    /** Returns the objects that are not here as {@link #copy} leaves them. */
    public ObjectSet differences(ObjectSet set) {
        Map<String, String> uids = new HashMap<>();
        List<HasMetadata> different = new ArrayList<>();
        for (HasMetadata original : ownersFirst(set)) {
            if (Copies.isBeingDeleted(original) && Copies.finalizers(original).isEmpty()) {
                continue;
            }
            Optional<HasMetadata> copy = server.counterpart(original);
            copy.ifPresent(found -> remember(uids, original, found));
            if (copy.filter(found -> isUsable(original, found)
                            && Copies.isBeingDeleted(original) == Copies.isBeingDeleted(found)
                            && Copies.completion(original, found, uids).isEmpty())
                    .isEmpty()) {
                different.add(original);
            }
        }
        return new ObjectSet(different);
    }

    /** @throws CommandException unless every object is here as {@link #copy} leaves it */
    public void verify(ObjectSet set) {
        List<HasMetadata> different = differences(set).objects();
        if (!different.isEmpty()) {
            throw new CommandException("the copy of " + ObjectSet.describe(different.get(0))
                    + " differs from the original; stop whatever changes it, such as GitOps or an admission webhook,"
                    + " and run the command again");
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
        for (HasMetadata object : order) {
            server.counterpart(object).ifPresent(present -> {
                if (ObjectSet.isUsersConfig(present)) {
                    release(present);
                } else {
                    discard(present);
                }
            });
        }
    }

    /** Discards what cannot be edited into the original, and whatever the garbage collector would take with that. */
    private IdentityHashMap<HasMetadata, HasMetadata> keepUsable(ObjectSet set) {
        IdentityHashMap<HasMetadata, HasMetadata> usable = new IdentityHashMap<>();
        List<HasMetadata> stale = new ArrayList<>();
        Set<String> staleUids = new HashSet<>();
        for (HasMetadata original : ownersFirst(set)) {
            server.counterpart(original).ifPresent(present -> {
                if (isUsable(original, present)
                        && present.getMetadata().getOwnerReferences().stream()
                                .noneMatch(owner -> staleUids.contains(owner.getUid()))) {
                    usable.put(original, present);
                } else {
                    stale.add(present);
                    staleUids.add(present.getMetadata().getUid());
                }
            });
        }
        Lists.reverse(stale).forEach(this::discard);
        return usable;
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
                        Copies.firstWrite(original),
                        Copies.isWrittenByUser(original) ? USERS_MANAGER : "slipway");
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

    /** Secrets are owned too, and own nothing. */
    private static List<HasMetadata> ownersFirst(ObjectSet set) {
        return set.objects().stream()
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
    void discard(HasMetadata present) {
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
