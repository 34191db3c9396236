package dev.slipway.cluster;

import dev.slipway.api.Cluster;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdMember;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSet;
import dev.slipway.api.MachineSpec;
import dev.slipway.api.Names;
import dev.slipway.cluster.controlplane.EtcdClusterFactory;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A Cluster and the cached objects that name it. {@code etcd} only shares its name; see {@link #ownEtcd}.
 *
 * @param isHome whether the operator runs against this cluster. {@code machines} then includes the workers that name none
 */
public record ClusterResources(
        Cluster cluster,
        @Nullable EtcdCluster etcd,
        List<EtcdMember> members,
        List<MachineSet> sets,
        List<Machine> machines,
        boolean isHome) {
    private static final String UNNAMED = "no cluster";

    static Function<Cluster, ClusterResources> finder(ClusterContext context) {
        Function<String, List<Machine>> machinesOf = context.machines()
                .index(
                        "cluster",
                        machine -> clusterOf(machine, machine.getSpec())
                                .map(cluster -> List.of(cluster.toString()))
                                .orElse(isWorker(machine) ? List.of(UNNAMED) : List.of()));
        Consumer<Key> wakeIfDeleted = key -> context.clusters()
                .get(key)
                .filter(Cluster::isMarkedForDeletion)
                .ifPresent(unused -> context.clusters().wake(key));
        context.machines()
                .onChange(machine -> clusterOf(machine, machine.getSpec())
                        .ifPresent(isWorker(machine) ? wakeIfDeleted : context.clusters()::wake));
        context.sets()
                .onChange(set -> clusterOf(set, set.getSpec().template().spec()).ifPresent(wakeIfDeleted));
        context.etcdClusters().onChange(etcd -> context.clusters().wake(Key.of(etcd)));
        context.targets().onChange(context.clusters()::wake);
        return cluster -> {
            Key key = Key.of(cluster);
            EtcdCluster etcd = cluster.getSpec().buildsControlPlane()
                    ? context.etcdClusters().get(key).orElse(null)
                    : null;
            List<EtcdMember> members = context.members().all().stream()
                    .filter(member -> key.equals(member.clusterKey()))
                    .toList();
            List<MachineSet> sets = context.sets().all().stream()
                    .filter(set ->
                            clusterOf(set, set.getSpec().template().spec()).equals(Optional.of(key)))
                    .toList();
            boolean isHome = context.targets().isHome(key);
            List<Machine> machines = Stream.concat(
                            machinesOf.apply(key.toString()).stream(),
                            isHome ? machinesOf.apply(UNNAMED).stream() : Stream.empty())
                    .toList();
            return new ClusterResources(cluster, etcd, members, sets, machines, isHome);
        };
    }

    private static Optional<Key> clusterOf(HasMetadata object, MachineSpec spec) {
        return Optional.ofNullable(spec.clusterName()).map(Key.of(object)::sibling);
    }

    private static boolean isWorker(Machine machine) {
        return machine.getSpec().roleOrDefault() == MachineSpec.Role.WORKER;
    }

    public Key key() {
        return Key.of(cluster);
    }

    public Optional<EtcdCluster> ownEtcd() {
        return Optional.ofNullable(etcd).filter(found -> EtcdClusterFactory.isOwn(cluster, found));
    }

    List<Machine> workers() {
        return machines.stream().filter(ClusterResources::isWorker).toList();
    }

    public List<Machine> controlPlane() {
        String parent = HasMetadata.getKind(EtcdCluster.class) + "/" + Names.of(cluster);
        return machines.stream()
                .filter(machine -> parent.equals(Names.annotation(machine, Names.PARENT)))
                .sorted(Comparator.comparing(Names::of))
                .toList();
    }
}
