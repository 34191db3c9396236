package dev.slipway.cli.move;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.api.Names;
import dev.slipway.api.NodeClass;
import dev.slipway.cluster.objects.ObjectSet;
import dev.slipway.kube.Json;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The copies in the destination of a move, which have the label {@link Names#ARRIVING} until the move ends. The label tells
 * them from the destination's own objects. It also keeps the operator from them if the hold is lost with the namespace.
 *
 * @param wasMovedAway if so, the objects of Slipway's kinds there are only what GitOps went on applying
 */
record Arrivals(Side destination, boolean wasMovedAway) {
    /** These stand for no machine, so both sides may have them. */
    static boolean mayBeShared(HasMetadata object) {
        return !Copies.isResource(object) || ObjectSet.is(NodeClass.class, object);
    }

    /** Returns those of the set whose name one of the destination's own objects has. */
    ObjectSet namesakes(ObjectSet set) {
        return set.filter(
                all().filter(present -> !Names.isArriving(present) && !(wasMovedAway && Copies.isResource(present)))
                        .names());
    }

    /** Returns the set as it is to be copied. */
    ObjectSet label(ObjectSet set) {
        Predicate<HasMetadata> isShared = namesakes(set).names();
        return new ObjectSet(set.objects().stream()
                .map(object -> isShared.test(object) ? object : labelled(object))
                .toList());
    }

    /** Returns what must not come to life with the set: an earlier attempt's copies, and what GitOps left. */
    ObjectSet leftovers(ObjectSet set) {
        return all().filter(set.names().negate())
                .filter(present -> Names.isArriving(present) || (wasMovedAway && !mayBeShared(present)));
    }

    void accept() {
        ApiObjects server = destination.server();
        KindByKind.forEach(all().filter(Names::isArriving).objects(), copy -> {
            ObjectNode patch = Json.object();
            patch.withObject("/metadata/labels").putNull(Names.ARRIVING);
            server.merge(copy, patch);
        });
    }

    /** @param set what was being copied. The destination's own objects of those names lose the finalizers that they gained */
    void remove(ObjectSet set) {
        ObjectTransfer transfer = destination.transfer();
        transfer.remove(all().filter(Names::isArriving));
        all().filter(set.names().and(Arrivals::mayBeShared)).objects().forEach(transfer::release);
    }

    private ObjectSet all() {
        ApiObjects server = destination.server();
        return new ObjectSet(Stream.concat(Stream.of(ConfigMap.class, Secret.class), ObjectSet.KINDS.stream())
                .map(kind -> server.list(kind, destination.namespace()))
                .flatMap(List::stream)
                .toList());
    }

    private static HasMetadata labelled(HasMetadata object) {
        HasMetadata copy =
                Json.read(Json.write(object), GenericKubernetesResource.class).orElseThrow();
        copy.setMetadata(
                copy.getMetadata().edit().addToLabels(Names.ARRIVING, "true").build());
        return copy;
    }
}
