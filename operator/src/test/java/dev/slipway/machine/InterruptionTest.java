package dev.slipway.machine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.MachinePhase;
import dev.slipway.api.Names;
import dev.slipway.cloud.Instance;
import dev.slipway.sim.Claimants;
import dev.slipway.sim.MemoryCloud;
import dev.slipway.sim.World;
import dev.slipway.sim.Yaml;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class InterruptionTest {
    private final World world = new World();

    @Test
    void aNoticeOutlivesACrashAndDrainsTheNodeUntilTheAnnotationIsRemoved() {
        MemoryCloud.Vm vm = running("");
        world.cluster.pods.create(
                Yaml.read(Pod.class, "metadata: {name: web, namespace: default}\nspec: {nodeName: m}"));
        world.effects.crashAt(0);

        world.cloud.warn(vm.id);
        world.cloud.warn("i-0fa11");
        world.run(Duration.ofSeconds(40));

        assertThat(world.verdict("m").reason()).isEqualTo("Interrupted");
        assertThat(world.verdict("m").message()).contains("two minutes left", "drained");
        assertThat(world.cluster.nodes.get("m").getSpec().getUnschedulable()).isTrue();
        assertThat(world.cluster.pods.all()).isEmpty();
        assertThat(world.cloud.queue).isEmpty();

        world.machines.edit("m", "metadata: {annotations: {slipway.dev/interrupted: null}}");
        world.runUntil("m", MachinePhase.READY);
        assertThat(world.cluster.nodes.get("m").getSpec().getUnschedulable()).isNull();
    }

    @Test
    void aStoppedSpotInstanceIsLostAndTheNextIsBoughtElsewhere() {
        MemoryCloud.Vm vm = running("capacityType: Spot, zone: eu-west-1a");
        assertThat(Claimants.userData(vm)).contains("shutdownGracePeriod");

        vm.state = Instance.State.STOPPED;
        world.runUntil("m", MachinePhase.FAILED);

        assertThat(world.verdict("m").reason()).isEqualTo("Interrupted");
        assertThat(world.cluster.nodes.all()).isEmpty();
        world.machines.create(Yaml.machine("n", "capacityType: Spot, zone: eu-west-1a"));
        world.runUntil("n", MachinePhase.READY);
        assertThat(world.machines.get("n").getStatus().instanceType()).isEqualTo("m6i.large");
    }

    @Test
    void aSpotInstanceThatEndsBeforeItJoinsIsAnOrdinaryFailure() {
        world.kubelets.boots = vm -> false;
        world.machines.create(Yaml.machine("m", "capacityType: Spot"));
        world.runUntil("m", MachinePhase.BOOTING);

        world.cloud.vms.get(0).state = Instance.State.TERMINATED;
        world.runUntil("m", MachinePhase.FAILED);

        assertThat(Names.isSet(world.machines.get("m"), Names.INTERRUPTED)).isFalse();
    }

    private MemoryCloud.Vm running(String spec) {
        world.machines.create(Yaml.machine("m", spec));
        world.runUntil("m", MachinePhase.READY);
        return world.cloud.vms.get(0);
    }
}
