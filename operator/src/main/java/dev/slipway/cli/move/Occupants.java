package dev.slipway.cli.move;

import dev.slipway.api.EtcdMember;
import dev.slipway.api.Machine;
import dev.slipway.api.Names;
import dev.slipway.api.NodeClass;
import dev.slipway.cluster.objects.ObjectSet;
import dev.slipway.kube.hold.Hold;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The objects that the destination had before a move, which the move never removes.
 *
 * @param hold the one that an earlier move left there
 */
record Occupants(@Nullable Hold hold, Set<String> names) {
    /** @param arriving the user's Secrets and ConfigMaps are found only by their names */
    static Occupants find(Side destination, @Nullable Hold hold, ObjectSet arriving) {
        Stream<HasMetadata> namesakes = arriving.filter(Occupants::mayBeShared).objects().stream()
                .flatMap(object -> destination.server().counterpart(object).stream());
        // After a move away, the other objects are only what GitOps went on applying.
        List<HasMetadata> own = Stream.concat(destination.objects().objects().stream(), namesakes)
                .filter(object -> hold == null || mayBeShared(object))
                .toList();
        Occupants found = new Occupants(hold, new TreeSet<>());
        // Parents come first, so their thousands of Machines need no room in the hold.
        own.forEach(object -> {
            if (!found.has(object)) {
                found.names.add(ObjectSet.describe(object));
            }
        });
        return found;
    }

    static Optional<Occupants> storedIn(@Nullable Hold moving) {
        return Optional.ofNullable(moving)
                .map(Hold::before)
                .flatMap(before -> Optional.ofNullable(before.objects())
                        .map(names -> new Occupants(before.hold(), new TreeSet<>(names))));
    }

    /** These stand for no machine, so both sides may have them. */
    static boolean mayBeShared(HasMetadata object) {
        return !Copies.isResource(object) || ObjectSet.is(NodeClass.class, object);
    }

    Hold.Before stored() {
        return new Hold.Before(hold, List.copyOf(names));
    }

    boolean wasMovedAway() {
        return hold != null;
    }

    boolean has(HasMetadata object) {
        String parent = Names.annotation(object, Names.PARENT);
        return names.contains(ObjectSet.describe(object))
                || (parent != null
                        && (ObjectSet.is(Machine.class, object) || ObjectSet.is(EtcdMember.class, object))
                        && names.contains(parent));
    }
}
