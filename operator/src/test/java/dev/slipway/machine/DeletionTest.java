package dev.slipway.machine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.MachinePhase;
import dev.slipway.api.Names;
import dev.slipway.api.Verdict;
import dev.slipway.kube.StaleException;
import dev.slipway.sim.World;
import dev.slipway.sim.Yaml;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeletionTest {
    private final World world = new World();

    @Test
    void aBlockedDrainBacksOffAndRunsOffTheReconcilersThread() {
        deleteWithAGuardedPod();
        world.run(Duration.ofMinutes(10));
        assertThat(world.verdict("m").message()).contains("pod default/web (no budget)");
        assertThat(world.effects.log).filteredOn("evict"::equals).hasSizeBetween(15, 30);
        assertThat(world.cluster.laneCalls).isEqualTo(Collections.frequency(world.effects.log, "evict"));

        world.cluster.evictionRefusal = null;
        world.run(Duration.ofSeconds(45));
        assertThat(world.machines.all()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void adoptionUndoesADrainThatWasGivenUpButNotTheUsersOwnCordon(boolean cordonedByUser) {
        world.machines.create(Yaml.machine("m", ""));
        world.runUntil("m", MachinePhase.READY);
        world.cluster.nodes.edit("m", "spec: {unschedulable: " + cordonedByUser + "}");
        deleteWithAGuardedPod();
        orphan();
        world.machines.create(Yaml.machine("m", ""));
        world.runUntil("m", MachinePhase.READY);

        Node node = world.cluster.nodes.get("m");
        assertThat(Boolean.TRUE.equals(node.getSpec().getUnschedulable())).isEqualTo(cordonedByUser);
        assertThat(node.getMetadata().getAnnotations())
                .doesNotContainKeys(Names.NODE_DRAIN_STARTED, Names.NODE_CORDONED);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void cascadeOrphanKeepsTheInstanceAndItsNodeHoweverSoonTheCollectorIsDone(boolean paused) {
        world.machines.create(Yaml.machine("m", ""));
        world.runUntil("m", MachinePhase.READY);
        world.machines.edit(
                "m",
                "metadata: {finalizers: [slipway.dev/machine, orphan], annotations: {slipway.dev/paused: '%s'}}"
                        .formatted(paused));
        world.machines.delete("m");
        world.machines.edit("m", "metadata: {finalizers: [slipway.dev/machine]}");
        if (paused) {
            world.run(Duration.ofSeconds(2));
            world.restart();
            world.machines.edit("m", "metadata: {annotations: {slipway.dev/paused: null}}");
        }
        world.runUntil(() -> world.machines.all().isEmpty());

        assertThat(world.cloud.running())
                .singleElement()
                .matches(vm -> vm.view().kept());
        assertThat(world.cluster.nodes.get("m").getSpec().getUnschedulable()).isNull();
    }

    @Test
    void aNodeThatTheCacheHasNotHeardOfIsDrainedAllTheSame() {
        world.cluster.nodes.silenceWatches();
        world.machines.create(Yaml.machine("m", ""));
        world.runUntil(() -> !world.cluster.nodes.all().isEmpty());
        pod();
        world.cluster.evictionRefusal = "no budget";
        world.machines.delete("m");
        world.run(Duration.ofMinutes(1));
        assertThat(world.cloud.running()).hasSize(1);
        assertThat(world.verdict("m").reason()).isEqualTo("DrainBlocked");
    }

    @Test
    void aPinnedPodThatKeepsComingBackDoesNotHoldTheDrain() {
        deleteWithAGuardedPod();
        world.cluster.evictionRefusal = null;
        world.invariant = () -> {
            if (world.cluster.pods.all().isEmpty()) {
                pod();
            }
        };
        world.run(Duration.ofMinutes(1));

        assertThat(world.machines.all()).isEmpty();
    }

    @Test
    void aPodThatArrivedWhileSomebodyHadLiftedTheCordonIsStillEvicted() {
        deleteWithAGuardedPod();
        world.pause(Duration.ofMinutes(5));
        world.cluster.nodes.edit("m", "spec: {unschedulable: null}");
        world.cluster.pods.delete("web");
        pod();
        world.run(Duration.ofMinutes(1));

        assertThat(world.verdict("m").reason()).isEqualTo("DrainBlocked");
    }

    @Test
    void aForbiddenTokenStallsTheLaunchAndOrphaningStillFreesTheMachine() {
        world.cluster.forbidden = Set.of("put token", "revoke token");
        world.machines.create(Yaml.machine("m", ""));
        world.run(Duration.ofMinutes(1));
        assertThat(world.verdict("m")).isEqualTo(Verdict.stalled("KubernetesRefused", "put token is forbidden"));
        assertThat(world.cloud.sent).isEmpty();

        world.machines.delete("m");
        orphan();
        assertThat(world.warnings).anyMatch(warning -> warning.startsWith("TokenNotRevoked"));
    }

    @Test
    void aRevisionThatMayNotBeDeletedDoesNotHoldTheMachine() {
        world.machines.create(Yaml.machine("m", ""));
        world.runUntil("m", MachinePhase.READY);
        world.cluster.forbidden = Set.of("delete Secret");
        world.machines.delete("m");
        world.runUntil(() -> world.machines.all().isEmpty());

        assertThat(world.cloud.running()).isEmpty();
    }

    @Test
    void aTokenCannotCountAsRevokedWhileASendMayStillMakeIt() {
        world.machines.create(Yaml.machine("m", ""));
        world.runUntil("m", MachinePhase.READY);
        Memory.Attempt attempt = new Memory("uid", world.clock)
                .recorded(LaunchRecord.readable(world.machines.get("m")).orElseThrow());
        List<Runnable> queue = new ArrayList<>();
        attempt.tokenPending = true;
        attempt.call.start(
                queue::add,
                () -> {
                    throw new StaleException("changed");
                },
                () -> {});
        assertThat(attempt.mayStillMakeToken()).isTrue();

        queue.get(0).run();
        assertThat(attempt.mayStillMakeToken()).isFalse();
    }

    private void deleteWithAGuardedPod() {
        if (world.machines.all().isEmpty()) {
            world.machines.create(Yaml.machine("m", ""));
        }
        world.runUntil("m", MachinePhase.READY);
        pod();
        world.cluster.evictionRefusal = "no budget";
        world.machines.delete("m");
        world.runUntil(() -> world.verdict("m").reason().equals("DrainBlocked"));
    }

    private void orphan() {
        world.machines.edit("m", "metadata: {annotations: {slipway.dev/orphan: 'true'}}");
        world.runUntil(() -> world.machines.all().isEmpty());
    }

    private Pod pod() {
        return world.cluster.pods.create(
                Yaml.read(Pod.class, "metadata: {name: web, namespace: default}\nspec: {nodeName: m}"));
    }
}
