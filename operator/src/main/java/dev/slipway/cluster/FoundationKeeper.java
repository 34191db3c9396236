package dev.slipway.cluster;

import dev.slipway.api.Cluster;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSpec;
import dev.slipway.api.Names;
import dev.slipway.api.Verdict;
import dev.slipway.etcd.plan.Ledger;
import dev.slipway.etcd.plan.Upgrades;
import dev.slipway.kube.Json;
import dev.slipway.kube.MergePatch;
import java.util.Objects;
import java.util.Optional;

/** Makes a Cluster's EtcdCluster, and passes accepted edits on to it and to the Machines. */
final class FoundationKeeper {
    private final ClusterSurroundings world;

    FoundationKeeper(ClusterSurroundings world) {
        this.world = world;
    }

    /** @return why the Cluster's spec is not the one in force: stalled if it is refused, waiting if it has just been passed on */
    Optional<Verdict> keep(Household home) {
        Cluster cluster = home.cluster();
        EtcdCluster etcd = home.etcd();
        if (etcd != null && !Foundation.isOwn(cluster, etcd)) {
            return Optional.of(Verdict.stalled(
                    "NameTaken",
                    "metadata.name: the EtcdCluster " + Names.of(etcd)
                            + " is not this Cluster's; delete one of them, and give it another name"));
        }
        EtcdCluster wanted = Foundation.of(cluster);
        Optional<Verdict> refusal = Edits.refusal(cluster, wanted, etcd, home.machines());
        if (etcd == null) {
            refusal = refusal.or(() -> loss(home));
            if (refusal.isEmpty()) {
                create(cluster, wanted);
            }
        } else {
            MergePatch patch = marks(cluster, etcd);
            if (refusal.isEmpty()) {
                patch.replaceSpec(etcd.getSpec(), wanted.getSpec());
            }
            if (!patch.isEmpty()) {
                world.etcdClusters().patch(etcd, patch);
            }
            home.controlPlane()
                    .forEach(machine -> refresh(machine, etcd.getSpec().machine()));
        }
        if (refusal.isPresent() || (etcd != null && etcd.getSpec().equals(wanted.getSpec()))) {
            return refusal;
        }
        return Optional.of(Verdict.waiting(
                "WaitingForEtcd", "waiting for EtcdCluster " + Names.of(cluster) + " to take the edit"));
    }

    /** Of a paused Cluster, only the pause is passed on. */
    void pause(Household home) {
        home.foundation()
                .filter(etcd -> !Names.isSet(etcd, Names.PAUSED))
                .ifPresent(etcd -> world.etcdClusters()
                        .patch(
                                etcd,
                                new MergePatch()
                                        .annotation(Names.PAUSED, home.cluster().asParent())));
    }

    /** Lifts the pause that the Cluster passed on, and keeps its other annotations in step. */
    static MergePatch marks(Cluster cluster, EtcdCluster etcd) {
        MergePatch patch = new MergePatch();
        if (cluster.asParent().equals(Names.annotation(etcd, Names.PAUSED))) {
            patch.annotation(Names.PAUSED, null);
        }
        if (Names.isSet(cluster, Names.ADOPT) && !Names.isSet(etcd, Names.ADOPT)) {
            patch.annotation(Names.ADOPT, cluster.asParent());
        } else if (!Names.isSet(cluster, Names.ADOPT)
                && cluster.asParent().equals(Names.annotation(etcd, Names.ADOPT))) {
            patch.annotation(Names.ADOPT, null);
        }
        String allowed = Names.annotation(cluster, Upgrades.ALLOW_VERSION);
        if (!Objects.equals(allowed, Names.annotation(etcd, Upgrades.ALLOW_VERSION))) {
            patch.annotation(Upgrades.ALLOW_VERSION, allowed);
        }
        return patch;
    }

    /** A new EtcdCluster that finds nothing of the old one would start an empty cluster in its place. */
    private static Optional<Verdict> loss(Household home) {
        boolean lost = mustBeFound(home.cluster())
                && home.controlPlane().isEmpty()
                && !Names.isSet(home.cluster(), Names.ADOPT);
        return lost
                ? Optional.of(Verdict.stalled(
                        "ControlPlaneLost",
                        "this cluster has run, and its EtcdCluster is gone. Put back its keys and set spec.etcd.initialSnapshot;"
                                + " or, if its instances still run, set the annotation " + Names.ADOPT))
                : Optional.empty();
    }

    private static boolean mustBeFound(Cluster cluster) {
        return cluster.getStatus().kubernetesVersion() != null
                && cluster.getSpec().storage().initialSnapshot() == null;
    }

    private void create(Cluster cluster, EtcdCluster etcd) {
        if (mustBeFound(cluster)) {
            etcd.getMetadata()
                    .getAnnotations()
                    .put(Names.ETCD_LEDGER, Json.write(Ledger.ofOneThatRan(Key.of(cluster))));
        }
        // No lock covers a create, and a stale cache could bring back the control plane of a deleted Cluster.
        if (world.clusters()
                .live(Key.of(cluster))
                .filter(live -> !live.isMarkedForDeletion())
                .isPresent()) {
            world.etcdClusters().create(etcd);
        }
    }

    /** What needs no new machine. */
    private void refresh(Machine machine, MachineSpec template) {
        MachineSpec spec = machine.getSpec();
        MergePatch patch = new MergePatch()
                .replaceSpec("nodeLabels", spec.nodeLabels(), template.nodeLabels())
                .replaceSpec("nodeAnnotations", spec.nodeAnnotations(), template.nodeAnnotations())
                .replaceSpec("taints", spec.taints(), template.taints())
                .replaceSpec("deletion", spec.deletion(), template.deletion());
        if (!patch.isEmpty()) {
            world.machines().patch(machine, patch);
        }
    }
}
