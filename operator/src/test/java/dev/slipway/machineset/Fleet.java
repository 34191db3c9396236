package dev.slipway.machineset;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.Machine;
import dev.slipway.api.MachinePhase;
import dev.slipway.api.MachineSet;
import dev.slipway.api.MachineSetStatus;
import dev.slipway.api.Verdict;
import dev.slipway.sim.MemoryCloud;
import dev.slipway.sim.World;
import dev.slipway.sim.Yaml;
import java.time.Duration;
import java.util.List;

/** The MachineSet {@code w} in a simulated world. */
final class Fleet {
    static final String BAD_IMAGE = "ami-0bad0bad";

    final World world = new World();

    /** The most instances, or Machines, that there have been at once. */
    int peak;

    /** The fewest Ready machines that there have been at once. */
    int trough = Integer.MAX_VALUE;

    Fleet() {
        world.kubelets.boots = vm -> !vm.request.resolved().image().id().equals(BAD_IMAGE);
        world.invariant = () -> {
            peak = Math.max(
                    peak,
                    Math.max(world.cloud.running().size(), world.machines.all().size()));
            trough = Math.min(trough, ready().size());
        };
    }

    static Fleet settled(String spec) {
        Fleet fleet = new Fleet();
        fleet.apply("w", spec);
        fleet.settle();
        fleet.world.run(Duration.ofSeconds(40));
        fleet.peak = 0;
        fleet.trough = Integer.MAX_VALUE;
        fleet.world.effects.log.clear();
        return fleet;
    }

    void apply(String name, String spec) {
        String template = spec.contains("template:") ? "" : "template: {spec: {nodeClassName: general}}, ";
        world.sets.create(Yaml.read(
                MachineSet.class,
                "metadata: {name: %s, namespace: default}\nspec: {%s%s}".formatted(name, template, spec)));
    }

    void edit(String spec) {
        world.sets.edit("w", "spec: {" + spec + "}");
    }

    void annotate(String annotation, String value) {
        world.sets.edit("w", "metadata: {annotations: {%s: %s}}".formatted(annotation, value));
    }

    void annotateMachine(String machine, String annotation, String value) {
        world.machines.edit(machine, "metadata: {annotations: {%s: %s}}".formatted(annotation, value));
    }

    void useImage(String id) {
        world.classes.edit(
                "general",
                id == null
                        ? "spec: {aws: {image: {id: null, ssmParameter: /node}}}"
                        : "spec: {aws: {image: {ssmParameter: null, id: " + id + "}}}");
    }

    void settle() {
        world.run(Duration.ofSeconds(3));
        awaitReason("MachinesReady");
    }

    void awaitReason(String reason) {
        for (int seconds = 0; verdict() == null || !verdict().reason().equals(reason); seconds++) {
            assertThat(seconds).as(() -> "never " + reason + ": " + status()).isLessThan(7200);
            world.run(Duration.ofSeconds(1));
        }
    }

    MachineSetStatus status() {
        return world.sets.get("w").getStatus();
    }

    Verdict verdict() {
        return Verdict.of(status().conditions()).orElse(null);
    }

    List<String> names() {
        return world.machines.all().stream()
                .map(machine -> machine.getMetadata().getName())
                .toList();
    }

    List<Machine> ready() {
        return world.machines.all().stream()
                .filter(machine ->
                        !machine.isMarkedForDeletion() && machine.getStatus().phase() == MachinePhase.READY)
                .toList();
    }

    List<String> images() {
        return world.cloud.running().stream()
                .map(vm -> vm.request.resolved().image().id())
                .toList();
    }

    List<String> zones() {
        return world.cloud.running().stream()
                .map(vm -> vm.request.placement().zone().substring(9))
                .sorted()
                .toList();
    }

    MemoryCloud.Vm vm(String machine) {
        return world.cloud.vms.stream()
                .filter(vm -> vm.machine().equals(machine))
                .findFirst()
                .orElseThrow();
    }

    void minutes(int minutes) {
        world.run(Duration.ofMinutes(minutes));
    }
}
