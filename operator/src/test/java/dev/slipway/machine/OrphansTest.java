package dev.slipway.machine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.Key;
import dev.slipway.api.MachinePhase;
import dev.slipway.api.MachineSet;
import dev.slipway.cloud.Identity;
import dev.slipway.cloud.LaunchRequest;
import dev.slipway.sim.MemoryCloud;
import dev.slipway.sim.World;
import dev.slipway.sim.Yaml;
import java.time.Duration;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OrphansTest {
    private final World world = new World();
    private LaunchRequest model;

    @BeforeEach
    void launchOne() {
        world.deleteOrphansAfter = Duration.ofMinutes(10);
        world.restart();
        world.machines.create(Yaml.machine("m", ""));
        world.runUntil("m", MachinePhase.READY);
        model = world.cloud.sent.get(0);
    }

    @Test
    void areOnlyReportedByDefault() {
        world.deleteOrphansAfter = null;
        world.restart();
        stray("test", "default", "lost", null);
        stray("another", "default", "theirs", null);

        world.run(Duration.ofMinutes(20));

        assertThat(reported(false)).isEqualTo(1);
        assertThat(world.cloud.running()).hasSize(3);
    }

    @Test
    void goAFewAtATimeAndOnlyAfterThisProcessHasWatchedThemForTheGracePeriod() {
        IntStream.range(0, 7).forEach(number -> stray("test", "default", "gone-" + number, "MachineSet/gone"));
        world.run(Duration.ofMinutes(9));
        world.restart();
        world.run(Duration.ofMinutes(9));
        assertThat(world.cloud.running()).hasSize(8);

        world.run(Duration.ofMinutes(30));
        assertThat(world.cloud.running()).hasSize(3);
        assertThat(reported(false)).isEqualTo(2);

        world.run(Duration.ofMinutes(35));
        assertThat(world.cloud.running()).extracting(MemoryCloud.Vm::machine).containsExactly("m");
    }

    @Test
    void whatAParentAwaitsOrEtcdOwnsOrLiesInAnotherNamespaceStays() {
        world.sets.create(
                Yaml.read(
                        MachineSet.class,
                        "metadata: {name: w, namespace: default}\nspec: {replicas: 0, template: {spec: {nodeClassName: general}}}"));
        stray("test", "default", "w-1", "MachineSet/w");
        stray("test", "default", "main-a", "EtcdMember/main-a");
        stray("test", "elsewhere", "far", null);
        MemoryCloud.Vm lone = stray("test", "default", "lone", null);

        world.run(Duration.ofMinutes(15));

        assertThat(world.cloud.running()).hasSize(4).doesNotContain(lone);
        assertThat(reported(false)).isEqualTo(3);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void whatWasOrphanedOnPurposeStaysEvenIfTheCloudWasDownThen(boolean cloudIsDown) {
        world.cloud.readsFail = cloudIsDown;
        world.machines.edit("m", "metadata: {annotations: {slipway.dev/orphan: 'true'}}");
        world.machines.delete("m");
        world.run(Duration.ofSeconds(20));
        assertThat(world.machines.all()).isEmpty();
        world.cloud.readsFail = false;
        world.restart();

        world.run(Duration.ofMinutes(15));

        assertThat(world.cloud.running()).hasSize(1);
        assertThat(reported(!cloudIsDown)).isEqualTo(1);
        assertThat(world.cluster.secrets.all()).hasSize(cloudIsDown ? 1 : 0);
    }

    private double reported(boolean kept) {
        return world.meters
                .get("slipway.orphans")
                .tag("kept", Boolean.toString(kept))
                .gauge()
                .value();
    }

    private MemoryCloud.Vm stray(String installation, String namespace, String machine, String parent) {
        return world.cloud.start(new LaunchRequest(
                new Identity(installation, new Key(namespace, machine), parent, machine + "-1"),
                model.spec(),
                model.resolved(),
                model.placement(),
                Map.of(),
                ""));
    }
}
