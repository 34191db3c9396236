package dev.slipway.cli.plan;

import dev.slipway.api.Cluster;
import dev.slipway.api.EtcdCluster;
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
import dev.slipway.target.NodeSnapshot;
import dev.slipway.target.ReportedTargets;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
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
    private final ClassEdits classes;
    private final ReportedTargets targets;
    private final Function<Snapshot<NodeClass>, Drafts> drafts;
    private final InstantSource clock;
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
        this.clock = clock;
        this.classes = new ClassEdits(new Snapshot<>(live.classes()), new Snapshot<>(planned.classes()));
        this.targets = new ReportedTargets(new Snapshot<>(planned.clusters()));
        ConfigObjects objects = overlay.over(contents);
        this.drafts = known ->
                new Drafts(known, new Contents(objects), () -> new ClusterInfo("", "", List.of(), "", server), targets);
        this.forecaster = new Forecaster(
                new Snapshot<>(planned.sets()),
                new Snapshot<>(live.machines()),
                classes.planned(),
                drafts.apply(classes.planned()),
                new Revisions(objects, Entropy.secure()),
                new NodeSnapshot(nodes),
                targets,
                clock);
    }

    /** @param prune whether objects that the manifests lack are to be deleted */
    public List<Change> changes(boolean prune) {
        Snapshot<MachineSet> sets = new Snapshot<>(live.sets());
        Snapshot<Machine> machines = new Snapshot<>(live.machines());
        EtcdChanges etcd = new EtcdChanges(
                live,
                planned.etcdMembers().stream()
                        .map(member -> prune ? overlay.pruning(member) : member)
                        .toList(),
                classes,
                drafts,
                clock.instant());
        List<Change> changes = new ArrayList<>();
        for (MachineSet set : planned.sets()) {
            changes.add(
                    prune && !overlay.names(set)
                            ? pruned(set, set.getSpec().hasDeletionProtection(), live.childrenOf(set))
                            : ofSet(set, sets.get(Key.of(set)).orElse(set)));
        }
        for (Cluster cluster : planned.clusters()) {
            changes.add(
                    prune && !overlay.names(cluster)
                            ? pruned(
                                    cluster,
                                    cluster.getSpec().protectsFromDeletion(),
                                    live.machinesOf(cluster).stream()
                                            .map(machine -> Key.of(machine).name())
                                            .toList())
                            : etcd.of(cluster));
        }
        for (EtcdCluster cluster : planned.etcdClusters()) {
            if (Names.annotation(cluster, Names.PARENT) == null) {
                changes.add(
                        prune && !overlay.names(cluster)
                                ? pruned(cluster, cluster.getSpec().protectsFromDeletion(), live.childrenOf(cluster))
                                : etcd.of(cluster));
            }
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
                classes.causes(Key.of(set), before.getSpec().template().spec(), template, "spec.template.spec"));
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
        List<String> staying = live.childrenOf(set).stream()
                .filter(Predicate.not(Set.copyOf(forecast.replaced())::contains)
                        .and(Predicate.not(Set.copyOf(forecast.removed())::contains)))
                .toList();
        return new Change(
                Change.nameOf(set),
                forecast.replaced(),
                forecast.replaced().isEmpty() ? List.of() : because,
                forecast.waves(),
                classes.retags(Key.of(set), template) ? staying : forecast.changedInPlace(),
                forecast.added(),
                forecast.removed(),
                forecast.waits());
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
        boolean changes = !edited.isEmpty() || classes.retags(Key.of(machine), machine.getSpec());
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
}
