package dev.slipway.etcd;

import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdClusterSpec;
import dev.slipway.api.EtcdMember;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.Names;
import dev.slipway.etcd.plan.Host;
import dev.slipway.etcd.plan.Situation;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A cluster and its children, from the caches. They are found by name, which a restore keeps, and not by owner reference.
 *
 * @param seats the EtcdMembers that count
 * @param ignored those written by hand for a Managed cluster
 * @param retired the Machines that a restore has set aside
 */
record Family(
        EtcdCluster cluster,
        List<EtcdMember> seats,
        List<EtcdMember> ignored,
        List<Machine> machines,
        List<Machine> retired) {
    /** Indexes the children, and wakes a cluster when one of them or a class changes. */
    static Function<EtcdCluster, Family> finder(EtcdSurroundings world) {
        Function<String, List<Machine>> machinesOf = world.machines()
                .index(
                        "etcd",
                        machine ->
                                clusterOf(machine).map(Key::toString).stream().toList());
        Function<String, List<EtcdMember>> membersOf = world.members()
                .index("etcd", member -> List.of(member.clusterKey().toString()));
        world.machines().onChange(machine -> clusterOf(machine).ifPresent(world.clusters()::wake));
        world.members().onChange(member -> world.clusters().wake(member.clusterKey()));
        world.classes()
                .onChange(nodeClass -> world.clusters().all().stream()
                        .map(Key::of)
                        .filter(key ->
                                key.namespace().equals(nodeClass.getMetadata().getNamespace()))
                        .forEach(world.clusters()::wake));
        return cluster -> of(
                cluster,
                byName(membersOf.apply(Key.of(cluster).toString())),
                byName(machinesOf.apply(Key.of(cluster).toString())));
    }

    static Optional<Key> clusterOf(Machine machine) {
        String kind = HasMetadata.getKind(EtcdCluster.class) + "/";
        return Optional.ofNullable(Names.annotation(machine, Names.PARENT))
                .filter(parent -> parent.startsWith(kind))
                .map(parent -> Key.of(machine).sibling(parent.substring(kind.length())));
    }

    static Family of(EtcdCluster cluster, List<EtcdMember> members, List<Machine> machines) {
        Predicate<EtcdMember> counts = member -> cluster.getSpec().mode() == EtcdClusterSpec.Membership.MANUAL
                || cluster.isParentOf(member)
                || member.isMarkedForDeletion()
                || machines.stream()
                        .anyMatch(machine -> Host.seatOf(Names.of(machine)).equals(Names.of(member)));
        Predicate<Machine> retired = machine -> Names.annotation(machine, Names.RETIRED) != null;
        return new Family(
                cluster,
                members.stream().filter(counts).toList(),
                members.stream().filter(counts.negate()).toList(),
                machines.stream().filter(retired.negate()).toList(),
                machines.stream().filter(retired).toList());
    }

    private static <T extends HasMetadata> List<T> byName(List<T> objects) {
        return objects.stream().sorted(Comparator.comparing(Names::of)).toList();
    }

    Key key() {
        return Key.of(cluster);
    }

    EtcdClusterSpec spec() {
        return cluster.getSpec();
    }

    Situation.Goal goal(Set<String> takenNames) {
        EtcdClusterSpec spec = spec();
        return new Situation.Goal(
                spec.mode() == EtcdClusterSpec.Membership.MANAGED ? spec.size() : null,
                spec.repairAfter(),
                spec.machine().joinWithin(),
                spec.quotaBytes(),
                takenNames);
    }

    List<Machine> everyMachine() {
        return Stream.concat(machines.stream(), retired.stream()).toList();
    }

    Machine machine(String name) {
        return machines.stream()
                .filter(machine -> Names.of(machine).equals(name))
                .findFirst()
                .orElseThrow();
    }

    EtcdMember seat(String name) {
        return seats.stream()
                .filter(seat -> Names.of(seat).equals(name))
                .findFirst()
                .orElseThrow();
    }

    Set<String> classNames() {
        Set<String> names = new TreeSet<>(Set.of(spec().machine().nodeClassName()));
        seats.stream()
                .map(seat -> seat.getSpec().nodeClassName())
                .filter(Objects::nonNull)
                .forEach(names::add);
        everyMachine().forEach(machine -> names.add(machine.getSpec().nodeClassName()));
        return names;
    }
}
