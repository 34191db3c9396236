package dev.slipway.cli.destroy;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import dev.slipway.api.Cluster;
import dev.slipway.api.EndpointSpec;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSet;
import dev.slipway.api.MachineSpec;
import dev.slipway.cloud.ConnectionConfig;
import dev.slipway.cloud.Identity;
import dev.slipway.cloud.Instance;
import dev.slipway.cluster.objects.ObjectSet;
import dev.slipway.machine.record.LaunchRecord;
import dev.slipway.target.Nodes;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which instances are one cluster's, and where to look for them. The installation's tag is not enough, because a cluster
 * that was moved away or orphaned carries it too. Its JSON is kept in the state directory.
 *
 * @param parents the pools and the EtcdCluster, each named {@code KIND/NAME}
 * @param nodes the ends of the provider IDs of the cluster's Nodes
 * @param backends the instances that may be in the endpoint's load balancer
 * @param launchedHere the Machines of a create or recover that never handed over, whose operator therefore cannot act
 * @param operatorMayRun whether the cluster's own operator could be neither held nor seen to be down
 */
record Footprint(
        Key cluster,
        EndpointSpec endpoint,
        Set<Key> parents,
        Set<Key> machines,
        Set<String> nodes,
        Set<Account> accounts,
        Set<Backend> backends,
        Set<Key> launchedHere,
        boolean operatorMayRun) {

    /** @param id null until the cloud has said whose the credentials are */
    record Account(ConnectionConfig connection, @Nullable String id) {}

    record Backend(Account account, String instanceId) {}

    static Footprint of(Cluster cluster, ObjectSet objects, Set<String> nodes) {
        Key key = Key.of(cluster);
        Set<Key> parents = Stream.concat(
                        Stream.of(key.sibling(controlPlaneParent(key))),
                        pools(key, objects).stream().map(set -> Key.of(set).sibling(ObjectSet.describe(set))))
                .collect(Collectors.toSet());
        Set<Key> machines = machines(key, objects).stream().map(Key::of).collect(Collectors.toSet());
        EndpointSpec endpoint = cluster.getSpec().controlPlaneOrThrow().endpoint();
        return new Footprint(key, endpoint, parents, machines, nodes, Set.of(), Set.of(), Set.of(), false);
    }

    static List<MachineSet> pools(Key cluster, ObjectSet objects) {
        return objects.all(MachineSet.class).stream()
                .filter(set -> joins(cluster, set, set.getSpec().template().spec()))
                .toList();
    }

    static List<Machine> machines(Key cluster, ObjectSet objects) {
        return objects.all(Machine.class).stream()
                .filter(machine -> joins(cluster, machine, machine.getSpec()))
                .toList();
    }

    static Optional<String> installation(Key cluster, ObjectSet objects) {
        return machines(cluster, objects).stream()
                .filter(machine -> Key.of(machine).namespace().equals(cluster.namespace()))
                .flatMap(machine -> LaunchRecord.readable(machine).stream())
                .map(launch -> launch.identity().installation())
                .findFirst();
    }

    /** A worker that names no Cluster joins the one that its operator runs in. */
    static boolean joins(Key cluster, HasMetadata object, MachineSpec spec) {
        return spec.clusterName() == null
                ? spec.isWorker()
                : cluster.equals(Key.of(object).sibling(spec.clusterName()));
    }

    /** An instance that was orphaned on purpose is one that somebody asked to keep. */
    boolean owns(Instance instance) {
        Identity identity = requireNonNull(instance.identity());
        return !instance.kept()
                && (machines.contains(identity.machine())
                        || (identity.parent() != null
                                && parents.contains(identity.machine().sibling(identity.parent())))
                        || nodes.contains(Nodes.providerIdSuffix(instance.providerId())));
    }

    boolean isControlPlane(Identity identity) {
        return identity.machine().namespace().equals(cluster.namespace())
                && controlPlaneParent(cluster).equals(identity.parent());
    }

    /** Leaves only the instances that a Machine has recorded. */
    Footprint withoutParents() {
        return new Footprint(
                cluster, endpoint, Set.of(), machines, nodes, accounts, backends, launchedHere, operatorMayRun);
    }

    Footprint with(Set<Account> moreAccounts, Set<Backend> moreBackends) {
        return new Footprint(
                cluster,
                endpoint,
                parents,
                machines,
                nodes,
                Set.copyOf(Sets.union(accounts, moreAccounts)),
                Set.copyOf(Sets.union(backends, moreBackends)),
                launchedHere,
                operatorMayRun);
    }

    Footprint withOperatorMayRun() {
        return new Footprint(cluster, endpoint, parents, machines, nodes, accounts, backends, launchedHere, true);
    }

    Footprint withLaunchedHere(Set<Key> launched) {
        return new Footprint(cluster, endpoint, parents, machines, nodes, accounts, backends, launched, operatorMayRun);
    }

    private static String controlPlaneParent(Key cluster) {
        return HasMetadata.getKind(EtcdCluster.class) + "/" + cluster.name();
    }
}
