package dev.slipway.machine;

import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.handoff.Handoffs;
import dev.slipway.node.Admission;
import dev.slipway.target.BootstrapToken;
import dev.slipway.target.Nodes;
import dev.slipway.target.Target;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/** Finds the Machines that a node name, a token or a class concerns, and wakes them when those change. */
final class Claims {
    private final Function<String, List<Machine>> claiming;

    Claims(Surroundings world) {
        claiming = world.machines().index("claims", Claims::of);
        Consumer<List<Machine>> wake =
                machines -> machines.forEach(machine -> world.machines().wake(Key.of(machine)));
        world.clouds().onChange(world.machines()::wake);
        world.classes().onChange(nodeClass -> wake.accept(claiming.apply("class " + Key.of(nodeClass))));
        world.handoffs().onChange(handoff -> wake.accept(claiming.apply("handoff " + handoff)));
        world.targets().onChange(cluster -> wake.accept(claiming.apply("cluster " + cluster)));
        world.targets().onConnect(target -> watch(target, wake));
        watch(world.home(), wake);
    }

    private void watch(Target target, Consumer<List<Machine>> wake) {
        target.nodes().onChange(node -> {
            wake.accept(ofNodeName(node.getMetadata().getName()));
            if (node.getSpec().getProviderID() != null) {
                wake.accept(ofNodeName(Nodes.tail(node.getSpec().getProviderID())));
            }
        });
        target.admissions().onRequest(request -> {
            String username = request.getSpec().getUsername();
            if (Admission.isPending(request)) {
                wake.accept(
                        Admission.nodeName(username).map(this::ofNodeName).orElseGet(() -> claiming.apply(username)));
            }
        });
    }

    /** Machines that have this name, or whose Node or instance has. */
    List<Machine> ofNodeName(String nodeName) {
        return claiming.apply("name " + nodeName);
    }

    List<Machine> ofCluster(Key cluster) {
        return claiming.apply("cluster " + cluster);
    }

    /** An older Machine that carries the same launch. */
    Optional<Key> original(Machine machine, LaunchRecord launch) {
        String created = machine.getMetadata().getCreationTimestamp();
        return claiming.apply(BootstrapToken.username(launch.tokenId())).stream()
                .filter(other -> other.getMetadata().getCreationTimestamp().compareTo(created) < 0)
                .filter(other -> LaunchRecord.readable(other)
                        .filter(theirs -> theirs.launchId().equals(launch.launchId()))
                        .isPresent())
                .map(Key::of)
                .findFirst();
    }

    boolean isTokenInUse(String tokenId) {
        return !claiming.apply(BootstrapToken.username(tokenId)).isEmpty();
    }

    private static List<String> of(Machine machine) {
        Set<String> claims = new HashSet<>();
        claims.add("class " + Surroundings.classOf(machine));
        claims.add("name " + machine.getMetadata().getName());
        Surroundings.clusterOf(machine).ifPresent(cluster -> claims.add("cluster " + cluster));
        LaunchRecord.readable(machine).ifPresent(launch -> {
            claims.add(BootstrapToken.username(launch.tokenId()));
            if (launch.hasOpenHandoff()) {
                claims.add("handoff " + launch.handoffName());
                claims.add(BootstrapToken.username(Handoffs.tokenId(launch.handoffName())));
            }
            if (launch.instance() != null) {
                claims.add("name " + launch.instance().nodeName());
                claims.add("name " + Nodes.tail(launch.instance().providerId()));
            }
        });
        return List.copyOf(claims);
    }
}
