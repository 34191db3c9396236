package dev.slipway.cluster;

import dev.slipway.api.Cluster;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.Names;
import dev.slipway.api.ReadyState;
import dev.slipway.api.Reason;
import dev.slipway.cluster.controlplane.EtcdClusterFactory;
import dev.slipway.cluster.controlplane.EtcdClusterSync;
import dev.slipway.etcd.plan.Ledger;
import dev.slipway.kube.MergePatch;
import dev.slipway.kube.OrphanCascade;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/** Deletes a Cluster's workers, then its control plane, then its kubeconfig. */
record ClusterDeletion(ClusterContext context, OrphanCascade cascade) {
    /** A Cluster that never served and has no workers has nothing to protect. */
    static Optional<ReadyState> refusal(ClusterResources resources) {
        Cluster cluster = resources.cluster();
        if (!cluster.isMarkedForDeletion() || Names.isSet(cluster, Names.ORPHAN)) {
            return Optional.empty();
        }
        if (resources.isHome()) {
            return Optional.of(ReadyState.stalled(
                    Reason.HOME_CLUSTER,
                    "the Cluster is deleted, but the operator runs in it, so it keeps running. To destroy it, run slipway destroy from outside."
                            + " To undo the deletion, remove the finalizer " + Names.CLUSTER_FINALIZER
                            + " from this object and apply it again, which replaces no machine"));
        }
        boolean kept = cluster.getSpec().deletionProtectionOrDefault()
                && (!resources.workers().isEmpty()
                        || !resources.sets().isEmpty()
                        || resources.ownEtcd().filter(Ledger::mayHoldDataOf).isPresent());
        return kept
                ? Optional.of(ReadyState.stalled(
                        "DeletionProtected",
                        "the Cluster is deleted but protected, so it keeps running. To destroy its machines and its data, set spec.deletionProtection to false;"
                                + " to let go of the instances, set the annotation " + Names.ORPHAN))
                : resources.sets().stream()
                        .filter(set -> set.getSpec().deletionProtectionOrDefault() && !Names.isSet(set, Names.ORPHAN))
                        .findFirst()
                        .map(set -> ReadyState.stalled(
                                "WorkersProtected",
                                "the Cluster is deleted, but keeps running while MachineSet " + Names.of(set)
                                        + " has spec.deletionProtection; set that to false"));
    }

    /** Returns what the deletion waits for, or nothing once the finalizer is off. */
    Optional<ReadyState> advance(ClusterResources resources) {
        Cluster cluster = resources.cluster();
        // No lock on the Cluster covers these writes, and a stale cache could miss that it was protected or orphaned.
        context.clusters().requireCurrent(cluster);
        boolean orphaning = Names.isSet(cluster, Names.ORPHAN);
        Optional<ReadyState> waiting = (orphaning ? Optional.<ReadyState>empty() : removeWorkers(resources))
                .or(() -> removeEtcdCluster(resources, orphaning));
        if (waiting.isPresent()) {
            return waiting;
        }
        if (!orphaning) {
            context.objects()
                    .get(Secret.class, cluster.kubeconfigSecret())
                    .filter(secret -> EtcdClusterFactory.isOwn(cluster, secret))
                    .ifPresent(context.objects()::delete);
        }
        release(cluster);
        return Optional.empty();
    }

    void release(Cluster cluster) {
        context.clusters().patch(cluster, new MergePatch().removeFinalizer(cluster, Names.CLUSTER_FINALIZER));
        cascade.finish(cluster);
    }

    private Optional<ReadyState> removeWorkers(ClusterResources resources) {
        resources.sets().stream().filter(set -> !set.isMarkedForDeletion()).forEach(context.sets()::delete);
        resources.workers().stream()
                .filter(machine -> !machine.isMarkedForDeletion() && Names.annotation(machine, Names.PARENT) == null)
                .forEach(context.machines()::delete);
        return Stream.<HasMetadata>concat(resources.sets().stream(), resources.workers().stream())
                .map(worker -> worker.getKind() + " " + Names.of(worker))
                .max(Comparator.naturalOrder())
                .map(worker -> ReadyState.waiting(Reason.DELETING_WORKERS, "waiting for " + worker + " to be gone"));
    }

    private Optional<ReadyState> removeEtcdCluster(ClusterResources resources, boolean orphaning) {
        EtcdCluster etcd = resources
                .ownEtcd()
                .or(() -> context.etcdClusters()
                        .live(resources.key())
                        .filter(live -> EtcdClusterFactory.isOwn(resources.cluster(), live)))
                .orElse(null);
        if (etcd == null) {
            return Optional.empty();
        }
        MergePatch patch = EtcdClusterSync.syncAnnotations(resources.cluster(), etcd);
        if (orphaning && !Names.isSet(etcd, Names.ORPHAN)) {
            patch.annotation(Names.ORPHAN, "true");
        } else if (!orphaning && etcd.getSpec().deletionProtectionOrDefault()) {
            patch.spec("deletionProtection", false);
        }
        if (!patch.isEmpty()) {
            context.etcdClusters().patch(etcd, patch);
        }
        if (!etcd.isMarkedForDeletion()) {
            context.etcdClusters().delete(etcd);
        }
        return Optional.of(ReadyState.waiting(
                Reason.DELETING_CONTROL_PLANE, "waiting for EtcdCluster " + Names.of(etcd) + " to be gone"));
    }
}
