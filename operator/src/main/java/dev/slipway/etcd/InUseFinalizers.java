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
        String finalizer = Names.ETCD_IN_USE + Names.of(family.cluster());
        holdClasses(family.key(), protecting ? family.classNames() : Set.of(), finalizer);
        return holdSecrets(family.cluster(), protecting ? secretNames(family) : Set.of(), finalizer, memory);
    }

    private void holdClasses(Key cluster, Set<String> wanted, String finalizer) {
        for (NodeClass nodeClass : world.classes().all()) {
            if (nodeClass.getMetadata().getNamespace().equals(cluster.namespace())) {
                change(nodeClass, finalizer, wanted.contains(Names.of(nodeClass)))
                        .ifPresent(patch -> world.classes().patch(nodeClass, patch));
            }
        }
    }

    private Set<String> secretNames(Family family) {
        EtcdCluster cluster = family.cluster();
        Set<String> names = new TreeSet<>(world.safekeeping().secretsInUse(cluster));
        cluster.keySecrets().forEach(key -> names.add(key.name()));
        names.add(cluster.clientSecret().name());
        // Without these, the instances could never be terminated.
        for (String className : family.classNames()) {
            world.classes()
                    .get(family.key().sibling(className))
                    .map(found -> found.getSpec().credentials())
                    .map(CredentialsSpec::secretName)
                    .ifPresent(names::add);
        }
        return names;
    }

    /** Secrets are never listed, so their names are stored on the cluster before they are held, and until they are let go. */
    private boolean holdSecrets(EtcdCluster cluster, Set<String> wanted, String finalizer, ClusterMemory memory) {
        Key key = Key.of(cluster);
        Set<String> stored = Arrays.stream(requireNonNullElse(Names.annotation(cluster, Names.ETCD_HELD_SECRETS), "")
                        .split(","))
                .filter(name -> !name.isEmpty())
                .collect(Collectors.toSet());
        if (!stored.equals(wanted)) {
            stored.stream()
                    .filter(name -> !wanted.contains(name))
                    .forEach(name -> hold(key.sibling(name), finalizer, false));
            String names = wanted.isEmpty() ? null : String.join(",", wanted);
            world.clusters().patch(cluster, new MergePatch().annotation(Names.ETCD_HELD_SECRETS, names));
            memory.heldSecrets.forget();
            return true;
        }
        if (!memory.heldSecrets.get(wanted, world.clock().instant(), () -> holdAll(key, wanted, finalizer))) {
            memory.heldSecrets.forget();
        }
        return false;
    }

    /** @return whether they all exist */
    private boolean holdAll(Key cluster, Set<String> names, String finalizer) {
        boolean allExist = true;
        for (String name : names) {
            allExist &= hold(cluster.sibling(name), finalizer, true);
        }
        return allExist;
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
