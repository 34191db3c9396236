package dev.slipway.cli.recover;

import dev.slipway.api.Cluster;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.Host;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSet;
import dev.slipway.api.Names;
import dev.slipway.api.NodeClass;
import dev.slipway.cli.local.Progress;
import dev.slipway.cloud.CloudException;
import dev.slipway.cloud.Instance;
import dev.slipway.cloud.inventory.UnclaimedInstances;
import dev.slipway.cluster.objects.ObjectSet;
import dev.slipway.etcd.backup.ObjectBackups;
import dev.slipway.machineset.LateInstances;
import dev.slipway.target.Nodes;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Secret;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Brings the pools of a backup up to date, so that no worker is leaked or replaced for being newer than it. */
record CurrentWorkers(LocalCopy copy, Progress progress) {
    /**
     * Takes the restored cluster's own objects where its snapshot is the later backup, as a survivor's usually is. The
     * control plane and the Hosts' claims have changed since both.
     */
    void takeIfNewer(ObjectSet restored, Instant objectsTakenAt) {
        boolean isNewer = restored.all(EtcdCluster.class).stream()
                .flatMap(etcd -> ObjectBackups.backedUpAt(etcd).stream())
                .anyMatch(time -> !time.isBefore(objectsTakenAt));
        if (!isNewer) {
            return;
        }
        ObjectSet local = copy.all();
        Predicate<HasMetadata> isLocal = local.names();
        local.filter(restored.names().negate().and(this::isWorkers))
                .objects()
                .forEach(object -> copy.objects().remove(object.getKind(), Key.of(object)));
        restored.filter(object -> isWorkers(object)
                        || (ObjectSet.is(Cluster.class, object) && !object.isMarkedForDeletion())
                        || ObjectSet.is(NodeClass.class, object)
                        || ObjectSet.isUsersConfig(object)
                        || (!isLocal.test(object)
                                && (ObjectSet.is(Secret.class, object) || ObjectSet.is(Host.class, object))))
                .objects()
                .forEach(copy.objects()::put);
    }

    private boolean isWorkers(HasMetadata object) {
        return ObjectSet.is(MachineSet.class, object)
                || (ObjectSet.is(Machine.class, object) && !copy.etcd().isParentOf(object));
    }

    /** A cloud that this computer cannot list holds up no recovery, because the pool then stalls and loses nothing. */
    void adoptLateInstances(CloudInstances instances) {
        for (MachineSet set : copy.objects().list(MachineSet.class)) {
            try {
                adoptLateInstances(set, instances.of(set));
            } catch (CloudException e) {
                progress.step("  warning: the instances of MachineSet " + Names.of(set) + " were not listed ("
                        + e.getMessage() + "); if any has no Machine, it will show UnclaimedInstances");
            }
        }
    }

    void adoptLateInstances(MachineSet set, List<Instance> listed) {
        List<Machine> machines = copy.objects().list(Machine.class).stream()
                .filter(machine -> ObjectSet.describe(set).equals(Names.annotation(machine, Names.PARENT)))
                .toList();
        Set<String> known = machines.stream().map(Names::of).collect(Collectors.toCollection(HashSet::new));
        for (Instance instance : listed) {
            if (!instance.kept()
                    && instance.state() != Instance.State.INCOMPLETE
                    && known.add(UnclaimedInstances.machineOf(instance))) {
                Machine machine = LateInstances.machineFor(set, instance, machines);
                copy.objects().create(machine);
                progress.step("  instance " + instance.id() + " is newer than the objects, and becomes Machine "
                        + Names.of(machine));
            }
        }
        // The pool has too many now, and would sooner remove a newcomer than a lost Machine whose old status says
        // Ready.
        if (known.size() > machines.size()) {
            Set<String> running =
                    listed.stream().map(UnclaimedInstances::machineOf).collect(Collectors.toSet());
            machines.stream()
                    .filter(machine -> machine.getSpec().providerID() != null && !running.contains(Names.of(machine)))
                    .forEach(machine -> copy.annotate(machine, Names.DELETE_MACHINE, "true"));
        }
    }

    /**
     * A kubelet registers only as it starts, and the restored data has no pods for a worker that joined after it. A Host's
     * does not register again, so its pool replaces it.
     */
    void rebootThoseWithoutNodes(List<Node> nodes, Instant now) {
        Set<String> registered = nodes.stream()
                .flatMap(node -> Stream.ofNullable(node.getSpec().getProviderID()))
                .map(Nodes::providerIdSuffix)
                .collect(Collectors.toSet());
        for (Machine machine : copy.objects().list(Machine.class)) {
            String providerId = machine.getSpec().providerID();
            boolean hadJoined =
                    machine.getStatus().nodeRef() != null || Names.annotation(machine, Names.LAUNCH) == null;
            if (isWorkers(machine)
                    && hadJoined
                    && providerId != null
                    && !providerId.startsWith("hosts:")
                    && !machine.isMarkedForDeletion()
                    && !registered.contains(Nodes.providerIdSuffix(providerId))) {
                copy.annotate(
                        machine,
                        Names.REBOOT,
                        now.truncatedTo(ChronoUnit.SECONDS).toString());
                progress.step(
                        "  Machine " + Names.of(machine) + " joined after the backup, and reboots to register again");
            }
        }
    }
}
