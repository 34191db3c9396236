package dev.slipway.machine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.Key;
import dev.slipway.api.MachinePhase;
import dev.slipway.api.MachineSet;
import dev.slipway.cloud.Identity;
import dev.slipway.cloud.LaunchRequest;
import dev.slipway.kube.hold.HoldGate;
import dev.slipway.sim.MemoryCloud;
import dev.slipway.sim.Simulation;
import dev.slipway.sim.Yaml;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LeakedInstanceSweeperTest {
    private final Simulation sim = new Simulation();
    private LaunchRequest model;

    @BeforeEach
    void launchOne() {
        sim.deleteOrphansAfter = Duration.ofMinutes(10);
        sim.restart();
        sim.machines.create(Yaml.machine("m", ""));
        sim.runUntil("m", MachinePhase.READY);
        model = sim.cloud.sent.get(0);
    }

    @Test
    void areOnlyReportedByDefault() {
        sim.deleteOrphansAfter = null;
        sim.restart();
        stray("test", "default", "lost", null);
        stray("another", "default", "theirs", null);

        sim.run(Duration.ofMinutes(20));

        assertThat(reported(false)).isEqualTo(1);
        assertThat(sim.cloud.running()).hasSize(3);
    }

    @Test
    void goAFewAtATimeAndOnlyAfterThisProcessHasWatchedThemForTheGracePeriod() {
        IntStream.range(0, 7).forEach(number -> stray("test", "default", "gone-" + number, "MachineSet/gone"));
        sim.run(Duration.ofMinutes(9));
        sim.restart();
        sim.run(Duration.ofMinutes(9));
        assertThat(sim.cloud.running()).hasSize(8);

        sim.run(Duration.ofMinutes(30));
        assertThat(sim.cloud.running()).hasSize(3);
        assertThat(reported(false)).isEqualTo(2);

        sim.run(Duration.ofMinutes(35));
        assertThat(sim.cloud.running()).extracting(MemoryCloud.Vm::machine).containsExactly("m");
    }

    @Test
    void thoseOfAHeldNamespaceAreNeitherReportedNorTerminated() {
        // It stays closed until it has been given a Lease to read.
        sim.gate = new HoldGate(Set.of("default"), null, null, null, sim.clock);
        sim.restart();
        stray("test", "default", "moved", "MachineSet/moved");

        sim.run(Duration.ofMinutes(20));

        assertThat(reported(false)).isZero();
        assertThat(sim.cloud.running()).hasSize(2);
    }

    @Test
    void thoseOfANamespaceThatHasNoClassStay() {
        stray("test", "default", "moved", "MachineSet/moved");
        sim.classes.delete("general");

        sim.run(Duration.ofMinutes(20));

        assertThat(reported(false)).isOne();
        assertThat(sim.cloud.running()).hasSize(2);
    }

    @Test
    void whatAParentAwaitsOrEtcdOwnsOrLiesInAnotherNamespaceStays() {
        sim.sets.create(
                Yaml.read(
                        MachineSet.class,
                        "metadata: {name: w, namespace: default}\nspec: {replicas: 0, template: {spec: {nodeClassName: general}}}"));
        stray("test", "default", "w-1", "MachineSet/w");
        stray("test", "default", "main-a", "EtcdMember/main-a");
        stray("test", "elsewhere", "far", null);
        MemoryCloud.Vm lone = stray("test", "default", "lone", null);

        sim.run(Duration.ofMinutes(15));

        assertThat(sim.cloud.running()).hasSize(4).doesNotContain(lone);
        assertThat(reported(false)).isEqualTo(3);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void whatWasOrphanedOnPurposeStaysEvenIfTheCloudWasDownThen(boolean cloudIsDown) {
        sim.cloud.readsFail = cloudIsDown;
        sim.machines.edit("m", "metadata: {annotations: {slipway.dev/orphan: 'true'}}");
        sim.machines.delete("m");
        sim.run(Duration.ofSeconds(20));
        assertThat(sim.machines.all()).isEmpty();
        sim.cloud.readsFail = false;
        sim.restart();

        sim.run(Duration.ofMinutes(15));

        assertThat(sim.cloud.running()).hasSize(1);
        assertThat(reported(!cloudIsDown)).isEqualTo(1);
        assertThat(sim.cluster.secrets.all()).hasSize(cloudIsDown ? 1 : 0);
    }

    private double reported(boolean kept) {
        return sim.meters
                .get("slipway.orphans")
                .tag("kept", Boolean.toString(kept))
                .gauge()
                .value();
    }

    private MemoryCloud.Vm stray(String installation, String namespace, String machine, String parent) {
        return sim.cloud.start(new LaunchRequest(
                new Identity(installation, new Key(namespace, machine), parent, machine + "-1"),
                model.spec(),
                model.resolved(),
                model.placement(),
                Map.of(),
                ""));
    }
}
