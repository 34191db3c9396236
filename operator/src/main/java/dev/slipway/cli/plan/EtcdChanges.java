package dev.slipway.cli.plan;

import dev.slipway.api.Cluster;
import dev.slipway.api.ClusterSpec;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdClusterSpec;
import dev.slipway.api.EtcdMember;
import dev.slipway.api.Key;
import dev.slipway.api.MachineSpec;
import dev.slipway.api.Names;
import dev.slipway.api.NodeClass;
import dev.slipway.api.Verdict;
import dev.slipway.cluster.ControlPlaneTenant;
import dev.slipway.cluster.Edits;
import dev.slipway.cluster.Foundation;
import dev.slipway.etcd.EtcdForecaster;
import dev.slipway.kube.Json;
import dev.slipway.kube.Snapshot;
import dev.slipway.nodeclass.Drafts;
import dev.slipway.pki.Entropy;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** What would become of the machines of EtcdClusters, and so of control planes. */
final class EtcdChanges {
    private static final List<String> SHAPE_ETCD =
            List.of("version", "quota", "args", "zones", "pki.certificateLifetime");
    private static final List<String> SHAPE_CLUSTER = List.of(
            "kubernetesVersion",
            "etcd.version",
            "etcd.quota",
            "etcd.args",
            "network",
            "pki.certificateLifetime",
            "controlPlane.zones",
            "controlPlane.certificateNames",
            "controlPlane.apiServer",
            "controlPlane.controllerManager",
            "controlPlane.scheduler");

    private final Landscape live;
    private final List<EtcdMember> plannedMembers;
    private final ClassEdits classes;
    private final Function<Snapshot<NodeClass>, Drafts> drafts;
    private final EtcdForecaster forecaster;

    EtcdChanges(
            Landscape live,
            List<EtcdMember> plannedMembers,
            ClassEdits classes,
            Function<Snapshot<NodeClass>, Drafts> drafts,
            Instant now) {
        this.live = live;
        this.plannedMembers = plannedMembers;
        this.classes = classes;
        this.drafts = drafts;
        this.forecaster = new EtcdForecaster(new ControlPlaneTenant(Entropy.secure()), now);
    }

    Change of(EtcdCluster cluster) {
        EtcdCluster before = liveEtcd(cluster).orElse(cluster);
        if (cluster.getSpec().mode() == EtcdClusterSpec.Membership.EXTERNAL
                || before.getSpec().mode() == EtcdClusterSpec.Membership.EXTERNAL) {
            return Change.none(cluster);
        }
        List<String> because = new ArrayList<>(classes.causes(
                Key.of(cluster),
                inRole(before.getSpec().machine(), MachineSpec.Role.ETCD),
                inRole(cluster.getSpec().machine(), MachineSpec.Role.ETCD),
                "spec.template.spec"));
        because.addAll(Causes.among(SHAPE_ETCD, before.getSpec(), cluster.getSpec()));
        return forecast(cluster, before, cluster, because);
    }

    Change of(Cluster cluster) {
        if (!cluster.getSpec().buildsControlPlane()) {
            return Change.none(cluster);
        }
        Optional<EtcdCluster> foundation = liveEtcd(cluster);
        Optional<Verdict> refusal = Edits.refusal(cluster, foundation.orElse(null), live.machinesOf(cluster));
        if (refusal.isPresent()) {
            return Change.onlyNote(cluster, refusal.get().message());
        }
        EtcdCluster after = Foundation.of(cluster);
        foundation.ifPresent(existing -> after.setMetadata(existing.getMetadata()));
        ClusterSpec before = new Snapshot<>(live.clusters())
                .get(Key.of(cluster))
                .filter(found -> found.getSpec().buildsControlPlane())
                .orElse(cluster)
                .getSpec();
        List<String> because = new ArrayList<>(classes.causes(
                Key.of(cluster),
                before.plane().template().spec(),
                cluster.getSpec().plane().template().spec(),
                "spec.controlPlane.template.spec"));
        because.addAll(Causes.among(SHAPE_CLUSTER, before, cluster.getSpec()));
        return forecast(cluster, foundation.orElse(after), after, because);
    }

    private Change forecast(HasMetadata owner, EtcdCluster before, EtcdCluster after, List<String> because) {
        EtcdForecaster.Outcome outcome = forecaster.of(
                new EtcdForecaster.State(before, live.etcdMembers(), drafts.apply(classes.live())),
                new EtcdForecaster.State(after, plannedMembers, drafts.apply(classes.planned())),
                live.machines());
        List<String> notes = new ArrayList<>();
        outcome.waits().forEach(wait -> notes.add(owner instanceof Cluster ? Foundation.inClusterTerms(wait) : wait));
        if (Names.isSet(owner, Names.PAUSED)) {
            notes.add("waiting for the annotation " + Names.PAUSED + " to be removed");
        }
        Verdict.of(before.getStatus().conditions())
                .filter(verdict -> verdict.state() != Verdict.State.READY)
                .ifPresent(verdict ->
                        notes.add("it is not Ready, and what is due already is not counted: " + verdict.message()));
        List<String> staying = new ArrayList<>(live.childrenOf(after));
        staying.removeAll(outcome.replaced());
        staying.removeAll(outcome.removed());
        return new Change(
                Change.nameOf(owner),
                outcome.replaced(),
                outcome.replaced().isEmpty()
                        ? List.of()
                        : because.isEmpty()
                                ? List.of("an EtcdMember's spec, a failure or a certificate's age")
                                : because,
                outcome.replaced().size(),
                classes.retags(Key.of(after), after.getSpec().machine()) ? staying : List.of(),
                outcome.added(),
                outcome.removed(),
                notes);
    }

    private Optional<EtcdCluster> liveEtcd(HasMetadata namesake) {
        return new Snapshot<>(live.etcdClusters()).get(Key.of(namesake));
    }

    private static MachineSpec inRole(MachineSpec template, MachineSpec.Role role) {
        return Json.edit(template, MachineSpec.class, spec -> spec.set("role", Json.tree(role)));
    }
}
