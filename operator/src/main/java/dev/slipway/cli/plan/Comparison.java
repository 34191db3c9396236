package dev.slipway.cli.plan;

import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdClusterSpec;
import dev.slipway.api.Key;
import dev.slipway.api.KubernetesVersion;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSet;
import dev.slipway.api.MachineSpec;
import dev.slipway.api.Names;
import dev.slipway.api.NodeClass;
import dev.slipway.kube.ConfigObjects;
import dev.slipway.kube.Snapshot;
import dev.slipway.machineset.Forecast;
import dev.slipway.machineset.Forecaster;
import dev.slipway.nodeclass.Contents;
import dev.slipway.nodeclass.Drafts;
import dev.slipway.nodeclass.Revisions;
import dev.slipway.pki.Entropy;
import dev.slipway.target.ClusterInfo;
import dev.slipway.target.NoTargets;
import dev.slipway.target.NodeSnapshot;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Compares the live objects with what the manifests would make of them. It reads, and never writes. */
public final class Comparison {
    private static final Set<String> FIXED_AT_LAUNCH = Set.of(
            "nodeClassName",
            "role",
            "clusterName",
            "kubernetesVersion",
            "zone",
            "instanceTypes",
            "capacityType",
            "startupTaints");

    private final Landscape live;
    private final Landscape planned;
    private final Overlay overlay;
    private final Snapshot<NodeClass> liveClasses;
    private final Snapshot<NodeClass> plannedClasses;
    private final Forecaster forecaster;

    public Comparison(
            Landscape live,
            Overlay overlay,
            ConfigObjects contents,
            List<Node> nodes,
            KubernetesVersion server,
            InstantSource clock) {
        this.live = live;
        this.overlay = overlay;
        this.planned = overlay.on(live);
        this.liveClasses = new Snapshot<>(live.classes());
        this.plannedClasses = new Snapshot<>(planned.classes());
        ConfigObjects objects = overlay.over(contents);
        this.forecaster = new Forecaster(
                new Snapshot<>(planned.sets()),
                new Snapshot<>(live.machines()),
                plannedClasses,
                new Drafts(
                        plannedClasses,
                        new Contents(objects),
                        () -> new ClusterInfo("", "", List.of(), "", server),
                        new NoTargets()),
                new Revisions(objects, Entropy.secure()),
                new NodeSnapshot(nodes),
                clock);
    }

    /** @param prune whether objects that the manifests lack are to be deleted */
    public List<Change> changes(boolean prune) {
        Snapshot<MachineSet> sets = new Snapshot<>(live.sets());
        Snapshot<Machine> machines = new Snapshot<>(live.machines());
        Snapshot<EtcdCluster> etcdClusters = new Snapshot<>(live.etcdClusters());
        List<Change> changes = new ArrayList<>();
        for (MachineSet set : planned.sets()) {
            changes.add(
                    prune && !overlay.names(set)
                            ? pruned(set, set.getSpec().hasDeletionProtection(), childrenOf(set))
                            : ofSet(set, sets.get(Key.of(set)).orElse(set)));
        }
        for (EtcdCluster cluster : planned.etcdClusters()) {
            changes.add(
                    prune && !overlay.names(cluster)
                            ? pruned(cluster, cluster.getSpec().protectsFromDeletion(), childrenOf(cluster))
                            : ofEtcd(cluster, etcdClusters.get(Key.of(cluster)).orElse(null)));
        }
        for (Machine machine : planned.machines()) {
            if (Names.annotation(machine, Names.PARENT) == null && !machine.isMarkedForDeletion()) {
                changes.add(
                        prune && !overlay.names(machine)
                                ? pruned(
                                        machine,
                                        false,
                                        List.of(machine.getMetadata().getName()))
                                : ofMachine(
                                        machine, machines.get(Key.of(machine)).orElse(null)));
            }
        }
        return changes.stream()
                .filter(change -> change.changesMachines() || !change.notes().isEmpty())
                .toList();
    }

    private Change ofSet(MachineSet set, MachineSet before) {
        Forecast forecast = forecaster.of(set);
        MachineSpec template = set.getSpec().template().spec();
        List<String> because = new ArrayList<>(
                causes(Key.of(set), before.getSpec().template().spec(), template, "spec.template.spec"));
        if (!Objects.equals(
                before.getSpec().rolling().trigger(), set.getSpec().rolling().trigger())) {
            because.add("spec.rollout.trigger");
        }
        if (!set.getSpec().chosenZones().isEmpty()
                && !before.getSpec().chosenZones().equals(set.getSpec().chosenZones())) {
            because.add(set.getSpec().zones().isEmpty() ? "spec.template.spec.zone" : "spec.zones");
        }
        if (because.isEmpty()) {
            because.add("an earlier edit, a failure, spec.disruption.maxAge or spec.rollout.updatePolicy");
        }
        List<String> staying = childrenOf(set).stream()
                .filter(Predicate.not(Set.copyOf(forecast.replaced())::contains)
                        .and(Predicate.not(Set.copyOf(forecast.removed())::contains)))
                .toList();
        return new Change(
                Change.nameOf(set),
                forecast.replaced(),
                forecast.replaced().isEmpty() ? List.of() : because,
                forecast.waves(),
                retags(Key.of(set), template) ? staying : forecast.changedInPlace(),
                forecast.added(),
                forecast.removed(),
                forecast.waits());
    }

    /** etcd's planner works from what its members answer, which only the operator can ask. This is its outcome in a healthy cluster. */
    private Change ofEtcd(EtcdCluster cluster, @Nullable EtcdCluster before) {
        EtcdClusterSpec spec = cluster.getSpec();
        boolean managed = spec.mode() == EtcdClusterSpec.Membership.MANAGED;
        if (before == null
                || spec.mode() == EtcdClusterSpec.Membership.EXTERNAL
                || before.getSpec().mode() == EtcdClusterSpec.Membership.EXTERNAL) {
            return Change.of(cluster, before == null && managed ? spec.size() : 0, List.of(), List.of(), List.of());
        }
        List<String> because = new ArrayList<>(
                causes(Key.of(cluster), before.getSpec().machine(), spec.machine(), "spec.template.spec"));
        if (!spec.etcdVersion().equals(before.getSpec().etcdVersion())) {
            because.add("spec.version");
        }
        if (spec.quotaBytes() != before.getSpec().quotaBytes()) {
            because.add("spec.quota");
        }
        List<String> members = childrenOf(cluster);
        int growth = managed ? spec.size() - before.getSpec().size() : 0;
        List<String> replaced = because.isEmpty() ? List.of() : members;
        return new Change(
                Change.nameOf(cluster),
                replaced,
                because,
                replaced.size(),
                because.isEmpty() && retags(Key.of(cluster), spec.machine()) ? members : List.of(),
                Math.max(0, growth),
                Collections.nCopies(Math.max(0, -growth), "(chosen by health)"),
                List.of());
    }

    private Change ofMachine(Machine machine, @Nullable Machine before) {
        if (before == null) {
            return Change.of(machine, 1, List.of(), List.of(), List.of());
        }
        List<String> edited = Causes.differing(before.getSpec(), machine.getSpec());
        List<String> refused = edited.stream()
                .filter(field -> before.getSpec().providerID() != null && FIXED_AT_LAUNCH.contains(field))
                .toList();
        if (!refused.isEmpty()) {
            return Change.of(
                    machine,
                    0,
                    List.of(),
                    List.of(),
                    List.of("the API server will refuse this: spec." + String.join(" and spec.", refused)
                            + " is fixed at launch; delete the Machine and apply it again"));
        }
        boolean changes = !edited.isEmpty() || retags(Key.of(machine), machine.getSpec());
        return Change.of(
                machine, 0, List.of(), changes ? List.of(machine.getMetadata().getName()) : List.of(), List.of());
    }

    private static Change pruned(HasMetadata object, boolean isProtected, List<String> machines) {
        if (Names.isSet(object, Names.ORPHAN) || isProtected) {
            String why = Names.isSet(object, Names.ORPHAN) ? Names.ORPHAN : "spec.deletionProtection";
            return Change.of(
                    object,
                    0,
                    List.of(),
                    List.of(),
                    List.of("it is pruned, but " + why + " keeps its machines running"));
        }
        return Change.of(object, 0, machines, List.of(), List.of());
    }

    private List<String> causes(Key owner, MachineSpec before, MachineSpec after, String path) {
        Optional<NodeClass> oldClass = liveClasses.get(owner.sibling(before.nodeClassName()));
        Optional<NodeClass> newClass = plannedClasses.get(owner.sibling(after.nodeClassName()));
        return oldClass.isEmpty() || newClass.isEmpty()
                ? List.of()
                : Causes.between(
                        new Causes.Inputs(before, oldClass.get().getSpec()),
                        new Causes.Inputs(after, newClass.get().getSpec()),
                        path);
    }

    private boolean retags(Key owner, MachineSpec spec) {
        Key key = owner.sibling(spec.nodeClassName());
        Function<Snapshot<NodeClass>, Optional<Map<String, String>>> tags =
                classes -> classes.get(key).map(found -> found.getSpec().tags());
        return tags.apply(liveClasses).isPresent() && !tags.apply(liveClasses).equals(tags.apply(plannedClasses));
    }

    private List<String> childrenOf(HasMetadata parent) {
        Key key = Key.of(parent);
        return live.machines().stream()
                .filter(machine -> !machine.isMarkedForDeletion()
                        && Key.of(machine).namespace().equals(key.namespace())
                        && (parent.getKind() + "/" + key.name()).equals(Names.annotation(machine, Names.PARENT)))
                .map(machine -> machine.getMetadata().getName())
                .toList();
    }
}
