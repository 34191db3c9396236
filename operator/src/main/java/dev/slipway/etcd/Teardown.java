package dev.slipway.etcd;

import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdMember;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.Names;
import dev.slipway.api.Verdict;
import dev.slipway.etcd.plan.Ledger;
import dev.slipway.etcd.plan.Rest;
import dev.slipway.kube.MergePatch;
import dev.slipway.kube.OrphanCascade;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.discovery.v1.EndpointSlice;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** The end of a whole cluster: the one case in which instances go without a quorum's word. */
final class Teardown {
    private final EtcdSurroundings world;
    private final InUseFinalizers inUse;
    private final OrphanCascade cascade;

    Teardown(EtcdSurroundings world, InUseFinalizers inUse, OrphanCascade cascade) {
        this.cascade = cascade;
        this.world = world;
        this.inUse = inUse;
    }

    /** A cluster that never served has nothing to protect. */
    static boolean isProtected(Family family) {
        try {
            return family.spec().protectsFromDeletion()
                    && Ledger.of(family.cluster())
                            .map(Ledger::mayHoldData)
                            .orElse(!family.everyMachine().isEmpty());
        } catch (InvalidInputException e) {
            return true;
        }
    }

    boolean isDue(Family family) {
        return family.cluster().isMarkedForDeletion()
                && (Names.isSet(family.cluster(), Names.ORPHAN)
                        || !isProtected(family)
                        || cascade.isRequested(family.cluster(), family.everyMachine()));
    }

    static Verdict refusal() {
        return Verdict.stalled(
                "DeletionProtected",
                "the cluster is deleted but protected, so its members keep running. To destroy it and its data, set spec.deletionProtection to false;"
                        + " to let go of the instances and adopt them again, set the annotation " + Names.ORPHAN);
    }

    /** @return what is awaited; empty after a write to the cluster itself */
    Optional<Rest> advance(Family family) {
        EtcdCluster cluster = family.cluster();
        // A stale cache could miss that it was protected again, orphaned, or made anew under the same name.
        world.clusters().requireCurrent(cluster);
        boolean orphaning = Names.isSet(cluster, Names.ORPHAN);
        if (!orphaning && cascade.isRequested(cluster, family.everyMachine())) {
            return release(family, true, () -> {});
        }
        family.everyMachine().forEach(machine -> dismiss(world, machine, orphaning));
        if (!family.everyMachine().isEmpty()) {
            String names = family.everyMachine().stream().map(Names::of).collect(Collectors.joining(", "));
            return Optional.of(Rest.waiting("Deleting", "waiting for the Machines to be gone: " + names, Rest.SETTLED));
        }
        Census census = Census.take(world, family);
        Verdict gap = census.gap();
        if (!orphaning && !ownKeys(cluster).isEmpty() && gap != null && gap.state() == Verdict.State.RECONCILING) {
            return Optional.of(new Rest(gap, Rest.SOON));
        }
        // Instances that stay, orphaned now or earlier, can be adopted only with the same CA.
        boolean instancesStay = orphaning || !census.unclaimed().isEmpty();
        return release(family, instancesStay, () -> deleteChildren(family, instancesStay));
    }

    private Optional<Rest> release(Family family, boolean instancesStay, Runnable lastDeletions) {
        EtcdCluster cluster = family.cluster();
        for (Key key : ownKeys(cluster)) {
            boolean lastCopy = world.objects()
                    .get(Secret.class, key)
                    .filter(secret ->
                            secret.isMarkedForDeletion() && (instancesStay || isNeededByBackups(cluster, secret)))
                    .isPresent();
            if (lastCopy) {
                return Optional.of(new Rest(
                        Verdict.stalled(
                                "KeysStillNeeded",
                                "Secret " + key.name() + " is being deleted, but the cluster's "
                                        + (instancesStay ? "instances" : "backups")
                                        + " need its keys. Save a copy with kubectl get secret " + key.name()
                                        + " -o yaml, then remove its finalizer"),
                        Rest.SETTLED));
            }
        }
        if (!inUse.release(family)) {
            lastDeletions.run();
            world.clusters().patch(cluster, new MergePatch().removeFinalizer(cluster, Names.ETCD_FINALIZER));
            cascade.finish(cluster);
        }
        return Optional.empty();
    }

    private void deleteChildren(Family family, boolean instancesStay) {
        EtcdCluster cluster = family.cluster();
        for (EtcdMember seat : family.seats()) {
            if (cluster.isParentOf(seat) && !seat.isMarkedForDeletion()) {
                world.members().delete(seat);
            }
        }
        if (!instancesStay) {
            deleteOwn(cluster, EndpointSlice.class, cluster.service());
            deleteOwn(cluster, Service.class, cluster.service());
            deleteOwn(cluster, Secret.class, cluster.clientSecret());
            ownKeys(cluster).forEach(key -> deleteOwn(cluster, Secret.class, key));
        }
    }

    static void dismiss(EtcdSurroundings world, Machine machine, boolean orphaning) {
        if (orphaning && !Names.isSet(machine, Names.ORPHAN)) {
            world.machines().patch(machine, new MergePatch().annotation(Names.ORPHAN, "true"));
        } else if (!orphaning && Names.annotation(machine, Names.ETCD_HOOK) != null) {
            world.machines().patch(machine, new MergePatch().annotation(Names.ETCD_HOOK, null));
        }
        if (!machine.isMarkedForDeletion()) {
            world.machines().delete(machine);
        }
    }

    /** The mark is missing if the cluster was deleted before it could be set. */
    private static boolean isNeededByBackups(EtcdCluster cluster, HasMetadata object) {
        return Names.isSet(object, Names.NEEDED_BY_BACKUPS)
                || (InUseFinalizers.hasBackups(cluster) && cluster.keySecrets().contains(Key.of(object)));
    }

    /** Those that this cluster never used may have been put back for a restore. */
    private static List<Key> ownKeys(EtcdCluster cluster) {
        return Keyring.arePinned(cluster) ? Keyring.own(cluster) : List.of();
    }

    private void deleteOwn(EtcdCluster cluster, Class<? extends HasMetadata> type, Key key) {
        world.objects()
                .get(type, key)
                .filter(found -> cluster.isParentOf(found) && !isNeededByBackups(cluster, found))
                .ifPresent(world.objects()::delete);
    }
}
