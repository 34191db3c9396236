package dev.slipway.machine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.MachinePhase;
import dev.slipway.cloud.CloudException;
import dev.slipway.cloud.Instance;
import dev.slipway.sim.World;
import dev.slipway.sim.Yaml;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Clouds whose launches are operations, and whose instances have several parts. */
class OperationsTest {
    private static World world() {
        World world = new World();
        world.cloud.operationTime = Duration.ofSeconds(25);
        return world;
    }

    @ParameterizedTest
    @EnumSource(names = {"CAPACITY", "QUOTA", "CONFIGURATION", "UNKNOWN_OUTCOME"})
    void aLateFailureFallsBackAtOnceAndItsPartsAreRemoved(CloudException.Kind kind) {
        World world = world();
        world.cloud.outcome = request -> request.identity().launchId().endsWith("-1") ? kind : null;
        world.machines.create(Yaml.machine("m", ""));

        world.run(Duration.ofSeconds(20));
        assertThat(world.verdict("m").message()).contains("the operation is running");
        assertThat(world.machines.get("m").getSpec().providerID()).isNull();
        world.run(Duration.ofSeconds(60));

        assertThat(world.machines.get("m").getStatus().phase()).isEqualTo(MachinePhase.READY);
        assertThat(world.cloud.vms)
                .extracting(vm -> vm.state)
                .containsExactly(Instance.State.TERMINATED, Instance.State.RUNNING);
        assertThat(world.effects.log).filteredOn("put token"::equals).hasSize(2);
    }

    @ParameterizedTest
    @CsvSource({"UNKNOWN_OUTCOME, CloudUnavailable", "THROTTLED, CloudUnavailable", "CONFIGURATION, LaunchRefused"})
    void onlyADefiniteRefusalIsCalledOneAndEveryFailureIsRetried(CloudException.Kind kind, String reason) {
        World world = world();
        world.cloud.outcome = request -> kind;
        world.machines.create(Yaml.machine("m", "instanceTypes: [m7i.large], zone: eu-west-1a"));
        world.run(Duration.ofSeconds(35));
        assertThat(world.verdict("m").reason()).isEqualTo(reason);

        world.cloud.outcome = request -> null;
        world.runUntil("m", MachinePhase.READY);
    }

    @Test
    void deletionAfterACrashAtAnyMomentOfALateFailureLeavesNothing() {
        for (int moment = 0; moment < 60; moment += 3) {
            World world = world();
            world.cloud.outcome = request -> CloudException.Kind.CONFIGURATION;
            world.machines.create(Yaml.machine("m", ""));
            world.effects.crashAt(moment);
            world.runUntil(() -> !world.effects.crashIsPending());

            world.machines.delete("m");
            world.runUntil(() -> world.machines.all().isEmpty());

            assertThat(world.cloud.running()).as("crash at %d", moment).isEmpty();
            assertThat(world.cluster.tokens).isEmpty();
        }
    }

    @Test
    void deletionInMidLaunchWaitsForTheOperationAndNoLonger() {
        World world = world();
        world.machines.create(Yaml.machine("m", ""));
        world.runUntil(() -> !world.cloud.vms.isEmpty());

        world.machines.delete("m");
        world.run(Duration.ofSeconds(45));

        assertThat(world.machines.all()).isEmpty();
        assertThat(world.cloud.running()).isEmpty();
    }

    @Test
    void partsThatOutliveTheirInstanceFailTheMachineAndGoWithIt() {
        World world = world();
        world.machines.create(Yaml.machine("m", ""));
        world.runUntil("m", MachinePhase.READY);

        world.cloud.vms.get(0).state = Instance.State.INCOMPLETE;
        world.run(Duration.ofMinutes(1));
        assertThat(world.machines.get("m").getStatus().phase())
                .as("a read may lag")
                .isEqualTo(MachinePhase.READY);
        world.kubelets.report("m", "Unknown");
        world.runUntil("m", MachinePhase.FAILED);
        world.machines.delete("m");
        world.runUntil(() -> world.machines.all().isEmpty());

        assertThat(world.cloud.running()).isEmpty();
    }

    @Test
    void aShortageIsRememberedAcrossMachinesForAFewMinutes() {
        World world = new World();
        world.cloud.refusal =
                request -> request.placement().instanceType().equals("m7i.large") ? CloudException.Kind.CAPACITY : null;
        assertThat(sendsFor(world, "first")).hasSize(4);

        assertThat(sendsFor(world, "second")).containsExactly("m6i.large");

        world.cloud.refusal = request -> null;
        world.run(Duration.ofMinutes(3));
        assertThat(sendsFor(world, "third")).containsExactly("m7i.large");
    }

    private static List<String> sendsFor(World world, String machine) {
        world.cloud.sent.clear();
        world.machines.create(Yaml.machine(machine, ""));
        world.runUntil(machine, MachinePhase.READY);
        return world.cloud.sent.stream()
                .map(request -> request.placement().instanceType())
                .toList();
    }
}
