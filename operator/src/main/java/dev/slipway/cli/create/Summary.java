package dev.slipway.cli.create;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.api.ClusterSpec;
import dev.slipway.api.ControlPlaneSpec;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSet;
import dev.slipway.api.MachineSetSpec;
import dev.slipway.api.MachineSpec;
import dev.slipway.api.Names;
import dev.slipway.api.NodeClass;
import dev.slipway.cli.install.OperatorManifests;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Says what {@code slipway create} will make. */
record Summary(ClusterFiles files) {
    List<String> lines(OperatorManifests operator) {
        ClusterSpec spec = files.cluster().getSpec();
        ControlPlaneSpec plane = spec.controlPlaneOrThrow();
        List<String> lines = new ArrayList<>();
        lines.add("Cluster %s: Kubernetes %s at %s"
                .formatted(
                        files.key().name(),
                        spec.kubernetesVersion(),
                        plane.endpoint().url()));
        lines.add("Its control plane: "
                + machines(
                        plane.replicasOrDefault(),
                        files.cluster(),
                        plane.template().spec()));
        for (MachineSet pool : files.known().objects(MachineSet.class)) {
            MachineSetSpec.Autoscaling range = pool.getSpec().autoscaling();
            int replicas = requireNonNullElse(pool.getSpec().replicas(), range == null ? 1 : range.minOrDefault());
            lines.add(line(pool, replicas, pool.getSpec().template().spec()));
        }
        files.known().objects(Machine.class).forEach(machine -> lines.add(line(machine, 1, machine.getSpec())));
        files.known().objects(EtcdCluster.class).stream()
                .filter(etcd -> etcd.getSpec().template() != null)
                .forEach(etcd -> lines.add(line(
                        etcd, etcd.getSpec().replicasOrDefault(), etcd.getSpec().templateSpec())));
        lines.add("The operator %s on each control-plane machine, as the installation %s"
                .formatted(operator.image(), operator.installation()));
        long others = files.all().stream()
                .filter(manifest -> !ClusterFiles.isSlipways(manifest))
                .count();
        if (others > 0) {
            lines.add(others + (others == 1 ? " object" : " objects") + " of other kinds, as kubectl apply would");
        }
        return lines;
    }

    Optional<String> warning() {
        String unnamed = Stream.<HasMetadata>concat(
                        files.known().objects(MachineSet.class).stream()
                                .filter(pool -> pool.getSpec().template().spec().clusterName() == null),
                        files.known().objects(Machine.class).stream()
                                .filter(machine -> machine.getSpec().isWorker()
                                        && machine.getSpec().clusterName() == null))
                .map(owner -> owner.getKind() + " " + Names.of(owner))
                .collect(Collectors.joining(", "));
        return unnamed.isEmpty()
                ? Optional.empty()
                : Optional.of("warning: no clusterName is set in " + unnamed + ". Those workers join this cluster, but"
                        + " must be replaced before slipway move can take them elsewhere; set clusterName: "
                        + files.key().name() + ", in the Cluster's namespace");
    }

    private String line(HasMetadata owner, int count, MachineSpec spec) {
        return owner.getKind() + " " + Names.of(owner) + ": " + machines(count, owner, spec);
    }

    private String machines(int count, HasMetadata owner, MachineSpec spec) {
        List<String> types = !spec.instanceTypes().isEmpty()
                ? spec.instanceTypes()
                : files.known().objects(NodeClass.class).stream()
                        .filter(found -> Key.of(found).equals(Key.of(owner).sibling(spec.nodeClassName())))
                        .flatMap(found -> found.getSpec().instanceTypes().stream())
                        .toList();
        return count + (count == 1 ? " machine" : " machines") + " of NodeClass " + spec.nodeClassName()
                + (types.isEmpty() ? "" : " (" + String.join(" or ", types) + ")");
    }
}
