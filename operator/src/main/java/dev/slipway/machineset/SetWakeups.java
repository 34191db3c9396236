package dev.slipway.machineset;

import dev.slipway.api.Key;
import dev.slipway.api.Names;
import dev.slipway.target.Targets;
import io.fabric8.kubernetes.api.model.Node;
import java.util.Optional;

/** Wakes a MachineSet when something that it depends on changes. */
final class SetWakeups {
    private final SetSurroundings world;

    SetWakeups(SetSurroundings world) {
        this.world = world;
    }

    void listen() {
        world.machines()
                .onChange(machine -> MemberNames.setOf(Key.of(machine))
                        .filter(set -> world.sets().get(set).isPresent())
                        .ifPresent(world.sets()::wake));
        world.classes()
                .onChange(nodeClass -> world.sets().all().stream()
                        .map(Key::of)
                        .filter(set ->
                                set.namespace().equals(nodeClass.getMetadata().getNamespace()))
                        .forEach(world.sets()::wake));
        world.nodes().onChange(this::wakeIfItWatches);
        world.targets().onConnect(target -> target.nodes().onChange(this::wakeIfItWatches));
        world.targets()
                .onChange(cluster -> world.sets().all().stream()
                        .filter(set -> Targets.named(
                                        Key.of(set), set.getSpec().template().spec())
                                .equals(Optional.of(cluster)))
                        .forEach(set -> world.sets().wake(Key.of(set))));
    }

    /** A Node's readiness reaches the set through its Machine. Only gates and further conditions need the Node itself. */
    private void wakeIfItWatches(Node node) {
        String machine = Names.annotation(node, Names.NODE_MACHINE);
        String namespace = Names.annotation(node, Names.NODE_MACHINE_NAMESPACE);
        if (machine != null && namespace != null) {
            MemberNames.setOf(new Key(namespace, machine))
                    .flatMap(world.sets()::get)
                    .filter(set -> set.getSpec().rolling().readinessGates() != null
                            || !set.getSpec().repairing().conditions().isEmpty())
                    .ifPresent(set -> world.sets().wake(Key.of(set)));
        }
    }
}
