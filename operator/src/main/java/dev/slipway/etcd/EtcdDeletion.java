package dev.slipway.etcd;

import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdMember;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.Names;
import dev.slipway.api.ReadyState;
import dev.slipway.api.Reason;
import dev.slipway.etcd.plan.Ledger;
import dev.slipway.etcd.plan.Wait;
import dev.slipway.kube.MergePatch;
import dev.slipway.kube.OrphanCascade;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.discovery.v1.EndpointSlice;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Deletes a whole cluster. Only here are instances terminated without a quorum having removed their members. */
record EtcdDeletion(EtcdContext context, InUseFinalizers inUse, OrphanCascade cascade) {
    /** A cluster that never served has nothing to protect. */
    boolean isProtected(EtcdClusterResources resources) {
        if (isHome(resources)) {
            return true;
        }
        try {
            return resources.spec().deletionProtectionOrDefault()
                    && Ledger.of(resources.cluster())
                            .map(Ledger::mayHoldData)
                            .orElse(!resources.everyMachine().isEmpty());
        } catch (InvalidInputException e) {
            return true;
        }
    }

    boolean isDue(EtcdClusterResources resources) {
        return resources.cluster().isMarkedForDeletion()
                && (Names.isSet(resources.cluster(), Names.ORPHAN)
                        || !isProtected(resources)
                        || cascade.isRequested(resources.cluster(), resources.everyMachine()));
    }

    /** A control plane's EtcdCluster has the name of its Cluster. */
    private boolean isHome(EtcdClusterResources resources) {
        return context.revisionResolver().targets().isHome(resources.key());
    }

    ReadyState refusal(EtcdClusterResources resources) {
        if (isHome(resources)) {
            return ReadyState.stalled(
                    Reason.HOME_CLUSTER,
                    "the cluster is deleted, but the operator's own objects are stored in it, so its members keep running. To destroy it, run slipway destroy"
                            + " from outside; to let go of the instances and adopt them again, set the annotation "
                            + Names.ORPHAN);
        }
        return ReadyState.stalled(
                "DeletionProtected",
                "the cluster is deleted but protected, so its members keep running. To destroy it and its data, set spec.deletionProtection to false;"
                        + " to let go of the instances and adopt them again, set the annotation " + Names.ORPHAN);
    }

    /** Returns what the deletion waits for, or nothing after a write to the EtcdCluster. */
    Optional<Wait> advance(EtcdClusterResources resources) {
        EtcdCluster cluster = resources.cluster();
        // A stale cache could miss that the cluster was protected again, orphaned, or created again under its name.
        context.clusters().requireCurrent(cluster);
        boolean orphaning = Names.isSet(cluster, Names.ORPHAN);
        if (!orphaning && cascade.isRequested(cluster, resources.everyMachine())) {
            return release(resources, true, () -> {});
        }
        resources.everyMachine().forEach(machine -> deleteMachine(context, machine, orphaning));
        if (!resources.everyMachine().isEmpty()) {
            String names = resources.everyMachine().stream().map(Names::of).collect(Collectors.joining(", "));
            return Optional.of(Wait.waiting("Deleting", "waiting for the Machines to be gone: " + names, Wait.SETTLED));
        }
        EtcdInstances instances = EtcdInstances.take(context, resources);
        ReadyState gap = instances.gap();
        if (!orphaning && !ownKeys(cluster).isEmpty() && gap != null && gap.state() == ReadyState.State.RECONCILING) {
            return Optional.of(new Wait(gap, Wait.SOON));
        }
        // Instances that stay, orphaned now or earlier, can be adopted only with the same CA.
        boolean instancesStay = orphaning || !instances.unclaimed().isEmpty();
        return release(resources, instancesStay, () -> deleteChildren(resources, instancesStay));
    }

    private Optional<Wait> release(EtcdClusterResources resources, boolean instancesStay, Runnable lastDeletions) {
        EtcdCluster cluster = resources.cluster();
        for (Key key : ownKeys(cluster)) {
            boolean lastCopy = context.objects()
                    .get(Secret.class, key)
                    .filter(secret ->
                            secret.isMarkedForDeletion() && (instancesStay || isNeededByBackups(cluster, secret)))
                    .isPresent();
            if (lastCopy) {
                return Optional.of(Wait.stalled(
                        "KeysStillNeeded",
                        "Secret " + key.name() + " is being deleted, but the cluster's "
                                + (instancesStay ? "instances" : "backups")
                                + " need its keys. Save a copy with kubectl get secret " + key.name()
                                + " -o yaml, then remove its finalizer"));
            }
        }
        if (!inUse.release(resources)) {
            lastDeletions.run();
            context.clusters().patch(cluster, new MergePatch().removeFinalizer(cluster, Names.ETCD_FINALIZER));
            cascade.finish(cluster);
        }
        return Optional.empty();
    }

    private void deleteChildren(EtcdClusterResources resources, boolean instancesStay) {
        EtcdCluster cluster = resources.cluster();
        for (EtcdMember member : resources.members()) {
            if (cluster.isParentOf(member) && !member.isMarkedForDeletion()) {
                context.members().delete(member);
            }
        }
        if (!instancesStay) {
            deleteOwn(cluster, EndpointSlice.class, cluster.service());
            deleteOwn(cluster, Service.class, cluster.service());
            deleteOwn(cluster, Secret.class, cluster.clientSecret());
            ownKeys(cluster).forEach(key -> deleteOwn(cluster, Secret.class, key));
        }
    }

    static void deleteMachine(EtcdContext context, Machine machine, boolean orphaning) {
        if (orphaning && !Names.isSet(machine, Names.ORPHAN)) {
            context.machines().patch(machine, new MergePatch().annotation(Names.ORPHAN, "true"));
        } else if (!orphaning && Names.annotation(machine, Names.ETCD_HOOK) != null) {
            context.machines().patch(machine, new MergePatch().annotation(Names.ETCD_HOOK, null));
        }
        if (!machine.isMarkedForDeletion()) {
            context.machines().delete(machine);
        }
    }

    /** The annotation is missing if the cluster was deleted before it could be set. */
    private static boolean isNeededByBackups(EtcdCluster cluster, HasMetadata object) {
        return Names.isSet(object, Names.NEEDED_BY_BACKUPS)
                || (InUseFinalizers.hasBackups(cluster) && cluster.keySecrets().contains(Key.of(object)));
    }

    /** Keys that this cluster never used may have been put back for a restore. */
    private static List<Key> ownKeys(EtcdCluster cluster) {
        return EtcdCa.arePinned(cluster) ? EtcdCa.own(cluster) : List.of();
    }

    private void deleteOwn(EtcdCluster cluster, Class<? extends HasMetadata> type, Key key) {
        context.objects()
                .get(type, key)
                .filter(found -> cluster.isParentOf(found) && !isNeededByBackups(cluster, found))
                .ifPresent(context.objects()::delete);
    }
}
