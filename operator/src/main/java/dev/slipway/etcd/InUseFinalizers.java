package dev.slipway.etcd;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.api.CredentialsSpec;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.Key;
import dev.slipway.api.Names;
import dev.slipway.api.NodeClass;
import dev.slipway.kube.MergePatch;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Keeps a finalizer on the Secrets and classes that a protected cluster needs. Each cluster has its own, as they may be shared. */
final class InUseFinalizers {
    private final EtcdSurroundings world;

    InUseFinalizers(EtcdSurroundings world) {
        this.world = world;
    }

    /** @return whether it changed the cluster itself */
    boolean keep(Family family, boolean protecting, ClusterMemory memory) {
        EtcdCluster cluster = family.cluster();
        String finalizer = Names.ETCD_IN_USE + Names.of(cluster);
        Set<String> classes = protecting ? family.classNames() : Set.of();
        for (NodeClass nodeClass : world.classes().all()) {
            if (nodeClass.getMetadata().getNamespace().equals(family.key().namespace())) {
                change(nodeClass, finalizer, classes.contains(Names.of(nodeClass)))
                        .ifPresent(patch -> world.classes().patch(nodeClass, patch));
            }
        }
        Set<String> wanted = new TreeSet<>();
        if (protecting) {
            cluster.keySecrets().forEach(key -> wanted.add(key.name()));
            wanted.add(cluster.clientSecret().name());
            // Without these, the instances could never be terminated.
            classes.stream()
                    .flatMap(name -> world
                            .classes()
                            .get(family.key().sibling(name))
                            .map(found -> found.getSpec().credentials())
                            .map(CredentialsSpec::secretName)
                            .stream())
                    .forEach(wanted::add);
            wanted.addAll(world.safekeeping().secretsInUse(cluster));
        }
        // Secrets are never listed, so their names are stored before they are held, and until they are let go.
        Set<String> stored = Arrays.stream(requireNonNullElse(Names.annotation(cluster, Names.ETCD_HELD_SECRETS), "")
                        .split(","))
                .filter(name -> !name.isEmpty())
                .collect(Collectors.toSet());
        if (!stored.equals(wanted)) {
            stored.stream()
                    .filter(name -> !wanted.contains(name))
                    .forEach(name -> hold(family.key().sibling(name), finalizer, false));
            world.clusters()
                    .patch(
                            cluster,
                            new MergePatch()
                                    .annotation(
                                            Names.ETCD_HELD_SECRETS,
                                            wanted.isEmpty() ? null : String.join(",", wanted)));
            memory.heldSecrets.forget();
            return true;
        }
        boolean all = memory.heldSecrets.get(
                wanted,
                world.clock().instant(),
                () -> wanted.stream()
                        .filter(name -> !hold(family.key().sibling(name), finalizer, true))
                        .toList()
                        .isEmpty());
        if (!all) {
            memory.heldSecrets.forget();
        }
        return false;
    }

    /** @return whether the Secret exists */
    private boolean hold(Key key, String finalizer, boolean wanted) {
        Optional<Secret> secret = world.objects().get(Secret.class, key);
        secret.ifPresent(found -> change(found, finalizer, wanted)
                .ifPresent(patch -> world.objects().patch(found, patch)));
        return secret.isPresent();
    }

    private static Optional<MergePatch> change(HasMetadata object, String finalizer, boolean wanted) {
        if (object.hasFinalizer(finalizer) == wanted || (wanted && object.isMarkedForDeletion())) {
            return Optional.empty();
        }
        return Optional.of(
                wanted
                        ? new MergePatch().addFinalizer(object, finalizer)
                        : new MergePatch().removeFinalizer(object, finalizer));
    }
}
