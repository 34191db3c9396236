package dev.slipway.cluster.objects;

import static dev.slipway.cluster.objects.ObjectSet.as;
import static dev.slipway.cluster.objects.ObjectSet.is;

import dev.slipway.api.Cluster;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdMember;
import dev.slipway.api.EtcdRestore;
import dev.slipway.api.Host;
import dev.slipway.api.HostsSpec;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSet;
import dev.slipway.api.MachineSpec;
import dev.slipway.api.Names;
import dev.slipway.api.NodeClass;
import dev.slipway.cloud.hosts.ClaimRecord;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Picks one cluster's objects out of its namespace's. */
final class ClusterMembers {
    private ClusterMembers() {}

    static List<HasMetadata> select(List<HasMetadata> namespace, String name, boolean isHome) {
        List<HasMetadata> own = new ArrayList<>(namespace.stream()
                .filter(object -> belongs(object, name, isHome))
                .toList());
        Set<String> classNames = new HashSet<>();
        own.forEach(object -> classNames.addAll(ObjectSet.specOf(object).findValuesAsText("nodeClassName")));
        List<HasMetadata> classes = namespace.stream()
                .filter(object -> is(NodeClass.class, object) && classNames.contains(Names.of(object)))
                .toList();
        List<HostsSpec> selectors = classes.stream()
                .flatMap(nodeClass -> Stream.ofNullable(
                        as(NodeClass.class, nodeClass).getSpec().hosts()))
                .toList();
        Set<String> machines = own.stream()
                .filter(object -> is(Machine.class, object))
                .map(Names::of)
                .collect(Collectors.toSet());
        own.addAll(classes);
        namespace.stream()
                .filter(object -> is(Host.class, object) && isUsed(as(Host.class, object), selectors, machines))
                .forEach(own::add);
        return own;
    }

    private static boolean belongs(HasMetadata object, String name, boolean isHome) {
        if (is(Cluster.class, object) || is(EtcdCluster.class, object)) {
            return Names.of(object).equals(name);
        }
        if (is(EtcdMember.class, object) || is(EtcdRestore.class, object)) {
            return ObjectSet.specOf(object).path("etcdClusterName").asText().equals(name);
        }
        if (is(MachineSet.class, object)) {
            return joins(as(MachineSet.class, object).getSpec().template().spec(), name, isHome);
        }
        return is(Machine.class, object)
                && ((HasMetadata.getKind(EtcdCluster.class) + "/" + name).equals(Names.annotation(object, Names.PARENT))
                        || joins(as(Machine.class, object).getSpec(), name, isHome));
    }

    private static boolean joins(MachineSpec spec, String name, boolean isHome) {
        return spec.hasNode() && (spec.clusterName() == null ? isHome : name.equals(spec.clusterName()));
    }

    /** A Host may have been relabelled since it was claimed. */
    private static boolean isUsed(Host host, List<HostsSpec> selectors, Set<String> machines) {
        return selectors.stream().anyMatch(selector -> selector.selects(host))
                || ClaimRecord.holding(host)
                        .filter(claim ->
                                machines.contains(claim.identity().machine().name()))
                        .isPresent();
    }
}
