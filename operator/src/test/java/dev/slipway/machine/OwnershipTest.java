package dev.slipway.machine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.Machine;
import dev.slipway.api.MachinePhase;
import dev.slipway.cloud.CloudException;
import dev.slipway.cloud.LaunchRequest;
import dev.slipway.kube.Json;
import dev.slipway.sim.MemoryCloud;
import dev.slipway.sim.World;
import dev.slipway.sim.Yaml;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which instances a Machine may touch, and which it must. */
class OwnershipTest {
    private final World world = new World();

    @Test
    void aRenamedCopyOfTheRecordNeverTouchesTheOriginalsInstanceEvenWhileReadsLag() {
        world.cloud.readLag = Duration.ofSeconds(90);
        world.machines.create(Yaml.machine("first", ""));
        world.runUntil("first", MachinePhase.READY);
        Machine copy = renamedCopy();
        world.machines.edit("first", "metadata: {annotations: {slipway.dev/orphan: 'true'}}");
        world.machines.delete("first");
        world.runUntil(() -> world.machines.all().isEmpty());
        world.effects.log.clear();
        world.classes.edit("general", "spec: {tags: {a: b}}");
        world.restart();
        world.machines.create(copy);
        world.run(Duration.ofSeconds(10));
        world.machines.delete("second");
        world.runUntil(() -> world.machines.all().isEmpty());

        assertThat(world.effects.log).doesNotContain("terminate", "retag", "delete Node");
        assertThat(world.cloud.running()).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 90})
    void aRenamedCopyStallsAndItsOriginalJoins(int lag) {
        world.cloud.readLag = Duration.ofSeconds(lag);
        world.kubelets.bootTime = Duration.ofSeconds(30);
        world.machines.create(Yaml.machine("first", ""));
        world.runUntil("first", MachinePhase.BOOTING);
        world.restart();
        world.machines.create(renamedCopy());
        world.run(Duration.ofSeconds(10));
        assertThat(world.verdict("second").message()).contains("copied from the Machine default/first");

        world.machines.delete("second");
        world.runUntil("first", MachinePhase.READY);
        assertThat(world.machines.all()).hasSize(1);
        assertThat(world.cloud.running()).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anExtraInstanceIsNamedAndGoesWithTheMachine(boolean sameSeries) {
        world.machines.create(Yaml.machine("m", ""));
        world.runUntil("m", MachinePhase.READY);
        String later = LaunchRecord.readable(world.machines.get("m"))
                .orElseThrow()
                .launchId()
                .next()
                .toString();
        MemoryCloud.Vm extra = startLike(sameSeries ? later : "other-1");
        world.run(Duration.ofSeconds(30));
        assertThat(world.verdict("m").message()).contains(extra.id);
        assertThat(world.cloud.running()).hasSize(2);

        startLike("unlisted-1");
        world.machines.delete("m");
        world.runUntil(() -> world.machines.all().isEmpty());
        assertThat(world.cloud.running()).isEmpty();
    }

    @Test
    void aRestoredRecordIsSentOnlyOnceAListingShowsNoOtherInstance() {
        world.cloud.refusal = request -> CloudException.Kind.THROTTLED;
        world.machines.create(Yaml.machine("m", ""));
        world.runUntil(() -> !world.cloud.sent.isEmpty());
        MemoryCloud.Vm successor = startLike("other-1");
        world.cloud.refusal = request -> null;
        world.cloud.readsFail = true;
        world.restart();
        world.run(Duration.ofMinutes(2));
        world.cloud.readsFail = false;
        world.run(Duration.ofMinutes(2));

        assertThat(world.cloud.vms).containsExactly(successor);
        assertThat(world.verdict("m").reason()).isEqualTo("ExtraInstance");

        world.machines.edit("m", "metadata: {annotations: null}");
        world.run(Duration.ofSeconds(20));
        assertThat(world.machines.get("m").getStatus().instanceID()).isEqualTo(successor.id);
    }

    @Test
    void instancesWhoseMachinesAreNotRestoredYetAreLeftRunning() {
        world.machines.create(Yaml.machine("lost", ""));
        world.runUntil("lost", MachinePhase.READY);
        world.machines.edit("lost", "metadata: {finalizers: null}");
        world.machines.delete("lost");
        world.restart();
        world.machines.create(Yaml.machine("other", ""));
        world.run(Duration.ofHours(1));

        assertThat(world.cloud.running()).hasSize(2);
        assertThat(world.cluster.nodes.all()).hasSize(2);
    }

    @Test
    void aTypeThatIsListedTwiceDoesNotDefeatTheBackoff() {
        world.cloud.refusal = request -> CloudException.Kind.CAPACITY;
        world.machines.create(Yaml.machine("m", "instanceTypes: [a.large, a.large], zone: eu-west-1a"));
        world.run(Duration.ofMinutes(10));

        assertThat(world.cloud.sent).hasSizeBetween(3, 10);
    }

    private Machine renamedCopy() {
        return Yaml.read(Machine.class, Json.write(world.machines.get("first")).replace("first", "second"));
    }

    private MemoryCloud.Vm startLike(String launchId) {
        LaunchRequest sent = world.cloud.sent.get(0);
        return world.cloud.start(Json.edit(
                sent,
                LaunchRequest.class,
                request -> request.withObject("/identity").put("launchId", launchId)));
    }
}
