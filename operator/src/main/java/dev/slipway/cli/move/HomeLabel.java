package dev.slipway.cli.move;

import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSpec;
import dev.slipway.cluster.objects.ObjectSet;
import dev.slipway.kube.hold.HoldLease;
import dev.slipway.target.Nodes;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.Optional;
import java.util.stream.Stream;

/** Gives a cluster that now manages itself the protection that {@code slipway create} would have given it. */
final class HomeLabel {
    private static final String PATCH = "{\"metadata\": {\"labels\": {\"slipway.dev/home\": \"true\"}}}";

    private HomeLabel() {}

    static void addIfHome(Side destination, ObjectSet objects) {
        ApiObjects server = destination.server();
        if (objects.all(Machine.class).stream().noneMatch(machine -> runsControlPlane(machine, server))) {
            return;
        }
        Optional<String> operators = destination
                .lease()
                .flatMap(HoldLease::operator)
                .map(HoldLease.Operator::leaderLease)
                .map(Key::namespace);
        Stream.concat(
                        Stream.concat(Stream.of(destination.namespace()), operators.stream())
                                .map(name -> "/api/v1/namespaces/" + name),
                        ObjectSet.KINDS.stream().map(kind -> CrdCheck.PATH + HasMetadata.getFullResourceName(kind)))
                .forEach(path -> server.merge(path, PATCH));
    }

    private static boolean runsControlPlane(Machine machine, ApiObjects server) {
        return machine.getSpec().roleOrDefault() == MachineSpec.Role.CONTROL_PLANE
                && Optional.ofNullable(machine.getStatus().nodeRef())
                        .flatMap(node -> server.find("/api/v1/nodes/" + node.name()))
                        .map(node -> Nodes.providerIdSuffix(
                                node.at("/spec/providerID").asText()))
                        .filter(Nodes.providerIdSuffix(
                                String.valueOf(machine.getSpec().providerID()))::equals)
                        .isPresent();
    }
}
