package dev.slipway.sim;

import dev.slipway.kube.Json;
import io.fabric8.kubernetes.api.model.Node;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What must hold in every workflow. These run thousands of times a second, hence no AssertJ. */
public final class Invariants {
    private Invariants() {}

    public static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new AssertionError(otherwise);
        }
    }

    static void checkEachInstanceHasAMachine(World world) {
        for (MemoryCloud.Vm vm : world.cloud.running()) {
            if (world.machines.find(vm.machine()).isEmpty()) {
                throw new AssertionError("an instance has no Machine\n" + vm.view());
            }
        }
    }

    static void checkNoMachineHasTwoInstances(World world) {
        Set<String> machines = new HashSet<>();
        for (MemoryCloud.Vm vm : world.cloud.running()) {
            require(machines.add(vm.machine()), "a Machine has two instances");
        }
    }

    static void checkNothingIsLeftOver(World world) {
        checkNoMachineHasTwoInstances(world);
        for (Node node :
                clusters(world).flatMap(cluster -> cluster.nodes.all().stream()).toList()) {
            require(world.machines.find(node.getMetadata().getName()).isPresent(), "a Node has no Machine");
        }
    }

    static void checkNoCredentialIsLeft(World world) {
        require(clusters(world).allMatch(cluster -> cluster.tokens.isEmpty()), "a token was not revoked");
        require(world.leases.users.isEmpty() && world.leases.table.all().isEmpty(), "a handoff was left open");
    }

    static String describe(World world) {
        return Stream.of(world.machines, world.sets, world.clusters, world.etcd.clusters, world.etcd.restores)
                .flatMap(table -> table.all().stream())
                .map(object -> object.getKind() + " " + object.getMetadata().getName() + ": "
                        + Json.tree(object.getStatus()).at("/conditions/0"))
                .collect(Collectors.joining("\n"));
    }

    private static Stream<MemoryCluster> clusters(World world) {
        return Stream.concat(Stream.of(world.cluster), world.remotes.all());
    }
}
