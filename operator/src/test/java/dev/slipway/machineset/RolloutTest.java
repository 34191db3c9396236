package dev.slipway.machineset;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.Machine;
import dev.slipway.api.Names;
import dev.slipway.cloud.Instance;
import dev.slipway.sim.MemoryCloud;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class RolloutTest {
    private static final String NEW_IMAGE = "ami-00000002";

    @Test
    void aClassEditRollsOneCanaryFirstAndThenWithinTheLimits() {
        Fleet fleet = Fleet.settled("replicas: 6, rollout: {maxSurge: 2, maxUnavailable: 1, minReadyFor: 2m}");
        fleet.useImage(NEW_IMAGE);
        fleet.world.run(Duration.ofSeconds(110));
        assertThat(fleet.images()).hasSize(7).containsOnlyOnce(NEW_IMAGE);
        assertThat(fleet.verdict().reason()).isEqualTo("TryingCanary");

        fleet.settle();
        assertThat(fleet.images()).hasSize(6).containsOnly(NEW_IMAGE);
        assertThat(fleet.zones()).containsExactly("a", "a", "b", "b", "c", "c");
        assertThat(fleet.peak).isEqualTo(8);
        assertThat(fleet.trough).isEqualTo(5);
        assertThat(fleet.world.cloud.vms).hasSize(12);
        assertThat(SetState.of(fleet.world.sets.get("w")).stored())
                .containsOnlyKeys(fleet.status().revision());
    }

    @Test
    void rollsWithNoSurge() {
        Fleet fleet = Fleet.settled("replicas: 3, rollout: {maxSurge: 0, maxUnavailable: 1}");
        fleet.edit("rollout: {trigger: today}");
        fleet.settle();

        assertThat(fleet.world.cloud.vms).hasSize(6);
        assertThat(fleet.peak).isEqualTo(3);
        assertThat(fleet.trough).isEqualTo(2);
    }

    @Test
    void aFailedCanaryHaltsWhileScalingAndRepairGoOnAndARevertClearsIt() {
        Fleet fleet = Fleet.settled("replicas: 3");
        List<String> old = fleet.names();
        fleet.useImage(Fleet.BAD_IMAGE);
        fleet.awaitReason("RolloutHalted");
        fleet.minutes(30);
        assertThat(fleet.names()).isEqualTo(old);
        assertThat(fleet.world.cloud.vms).hasSize(4);
        assertThat(fleet.verdict().message()).contains("to ask for its certificate");

        fleet.edit("replicas: 4");
        fleet.vm(old.get(0)).state = Instance.State.TERMINATED;
        fleet.minutes(5);
        assertThat(fleet.images()).hasSize(4).containsOnly("ami-1");
        assertThat(fleet.verdict().reason()).isEqualTo("RolloutHalted");

        List<String> before = fleet.names();
        fleet.useImage(null);
        fleet.settle();
        assertThat(fleet.names()).isEqualTo(before);
    }

    @Test
    void theCanaryMustPassTheGates() {
        Fleet fleet = Fleet.settled("replicas: 1");
        String old = fleet.names().get(0);
        fleet.edit("rollout: {trigger: a, progressTimeout: 3m, readinessGates: {allocatable: {nvidia.com/gpu: 1}}}");
        fleet.awaitReason("RolloutHalted");
        assertThat(fleet.verdict().message()).contains("progressTimeout (3m)", "offer 1 of nvidia.com/gpu");
        fleet.minutes(1);
        assertThat(fleet.names()).containsExactly(old);

        fleet.edit("rollout: {trigger: b}");
        fleet.minutes(1);
        fleet.world.cluster.nodes.edit(fleet.names().get(1), "status: {allocatable: {nvidia.com/gpu: '1'}}");
        fleet.settle();
        assertThat(fleet.names()).hasSize(1).doesNotContain(old);
    }

    @Test
    void aRevertInMidRolloutKeepsTheOldMachinesThatAreLeft() {
        Fleet fleet = Fleet.settled("replicas: 4");
        fleet.useImage(NEW_IMAGE);
        fleet.world.runUntil(
                () -> fleet.status().upToDateReplicas() == 2 && fleet.status().readyReplicas() == 5);
        List<String> left = fleet.world.cloud.running().stream()
                .filter(vm -> !vm.request.resolved().image().id().equals(NEW_IMAGE))
                .map(MemoryCloud.Vm::machine)
                .toList();
        fleet.useImage(null);
        fleet.settle();

        assertThat(fleet.images()).hasSize(4).containsOnly("ami-1");
        assertThat(fleet.names()).containsAll(left);
        assertThat(fleet.trough).isEqualTo(4);
    }

    @Test
    void aFloatingImageIsReportedAndRollsOnlyByPolicy() {
        Fleet fleet = Fleet.settled("replicas: 2");
        fleet.world.cloud.image = NEW_IMAGE;
        fleet.world.runUntil(() -> fleet.status().availableUpdate() != null);
        fleet.edit("replicas: 3");
        fleet.settle();
        assertThat(fleet.status().availableUpdate()).isEqualTo("image " + NEW_IMAGE);
        assertThat(fleet.images()).hasSize(3).containsOnly("ami-1");

        fleet.edit("rollout: {updatePolicy: Automatic}");
        fleet.settle();
        assertThat(fleet.images()).hasSize(3).containsOnly(NEW_IMAGE);
        assertThat(fleet.status().availableUpdate()).isNull();

        fleet.world.cloud.image = Fleet.BAD_IMAGE;
        fleet.awaitReason("RolloutHalted");
        assertThat(fleet.trough).isEqualTo(2);
        assertThat(fleet.ready()).hasSize(3);
    }

    @Test
    void aKubeletNewerThanTheApiServerWaitsWhileThePoolStillScales() {
        Fleet fleet = Fleet.settled("replicas: 1");
        fleet.edit("replicas: 2, template: {spec: {kubernetesVersion: 1.99.0}}");
        fleet.minutes(2);

        assertThat(fleet.verdict().reason()).isEqualTo("WaitingForControlPlane");
        assertThat(fleet.ready())
                .hasSize(2)
                .noneMatch(machine -> machine.getSpec().kubernetesVersion().startsWith("1.99"));
    }

    @Test
    void setsRollInTheOrderOfAfterAndAHaltHoldsTheLaterOnes() {
        Fleet fleet = Fleet.settled("replicas: 1, rollout: {after: [middle]}");
        fleet.apply("middle", "replicas: 0, rollout: {after: [first]}");
        fleet.apply("first", "replicas: 2");
        fleet.minutes(2);
        fleet.useImage(Fleet.BAD_IMAGE);
        fleet.minutes(25);
        assertThat(fleet.verdict().message()).contains("waiting for MachineSet first");

        fleet.useImage(NEW_IMAGE);
        fleet.settle();
        assertThat(fleet.world.cloud.vms.stream().skip(3).map(vm -> vm.machine().split("-", -1)[0]))
                .containsExactly("first", "first", "first", "w");
    }

    @Test
    void aCircleOfAfterIsNamed() {
        Fleet fleet = Fleet.settled("replicas: 1, rollout: {after: [other]}");
        fleet.apply("other", "replicas: 0, rollout: {after: [w]}");
        fleet.useImage(NEW_IMAGE);
        fleet.awaitReason("InvalidSpec");

        assertThat(fleet.verdict().message()).contains("spec.rollout.after", "circle");
    }

    @Test
    void pausingAWindowAndDoNotDisruptEachHoldARollout() {
        Fleet fleet = Fleet.settled(
                "replicas: 2, rollout: {paused: true}, disruption: {windows: [{schedule: '30 13 * * *', timeZone: Europe/Berlin, duration: 1h}]}");
        String spared = fleet.names().get(0);
        fleet.world.cluster.nodes.edit(spared, "metadata: {annotations: {slipway.dev/do-not-disrupt: 'true'}}");
        fleet.useImage(NEW_IMAGE);
        fleet.awaitReason("RolloutPaused");
        fleet.edit("rollout: {paused: false}");
        fleet.minutes(20);
        assertThat(fleet.verdict().message()).contains("opens at 2026-03-02T12:30:00Z");
        assertThat(fleet.world.cloud.vms).hasSize(2);

        fleet.minutes(20);
        assertThat(fleet.verdict().reason()).isEqualTo("DoNotDisrupt");
        assertThat(fleet.images()).containsExactly("ami-1", NEW_IMAGE);

        fleet.world.cluster.nodes.edit(spared, "metadata: {annotations: {slipway.dev/do-not-disrupt: null}}");
        fleet.settle();
        assertThat(fleet.images()).containsOnly(NEW_IMAGE);
    }

    @Test
    void replacesMachinesPastTheirAgeOrOutsideTheZones() {
        Fleet fleet = Fleet.settled("replicas: 3, disruption: {maxAge: 30m}");
        List<String> old = fleet.names();
        fleet.minutes(40);
        assertThat(fleet.names()).hasSize(3).doesNotContainAnyElementsOf(old);

        fleet.edit("zones: [eu-west-1a, eu-west-1b], disruption: null");
        fleet.settle();
        assertThat(fleet.zones()).hasSize(3).containsOnly("a", "b");
        assertThat(fleet.world.cloud.vms).hasSize(7);
        assertThat(fleet.trough).isEqualTo(3);
        assertThat(fleet.peak).isEqualTo(4);
    }

    @Test
    void theOperatorsNodeGoesLastAndNeverWhenItIsTheOnlyOne() {
        Fleet fleet = Fleet.settled("replicas: 3");
        String own = fleet.names().get(0);
        fleet.world.operatorNode = own;
        fleet.world.restart();
        fleet.useImage(NEW_IMAGE);
        fleet.world.runUntil(() -> !fleet.names().contains(own));
        assertThat(fleet.images()).containsOnly(NEW_IMAGE);

        fleet.world.operatorNode = fleet.names().get(0);
        fleet.world.restart();
        fleet.edit("replicas: 0");
        fleet.minutes(2);
        assertThat(fleet.names()).containsExactly(fleet.world.operatorNode);
        assertThat(fleet.verdict().reason()).isEqualTo("OperatorNode");
    }

    @Test
    void aCrashAtAnyMomentOfARolloutKeepsTheLimits() {
        for (int moment = 0; ; moment++) {
            Fleet fleet = Fleet.settled("replicas: 2, rollout: {minReadyFor: 2s}");
            fleet.world.effects.crashAt(moment);
            fleet.useImage(NEW_IMAGE);
            fleet.world.runUntil(() -> fleet.images().equals(List.of(NEW_IMAGE, NEW_IMAGE))
                    && fleet.names().size() == 2);
            fleet.settle();

            assertThat(List.of(fleet.peak, fleet.trough, fleet.world.cloud.vms.size()))
                    .as("moment %d", moment)
                    .containsExactly(3, 2, 4);
            if (fleet.world.effects.crashIsPending()) {
                assertThat(moment).isGreaterThan(60);
                return;
            }
        }
    }

    @Test
    void namesAndTriggersAreStoredFormats() {
        Fleet fleet = Fleet.settled("replicas: 1, rollout: {trigger: today}");

        assertThat(fleet.names()).containsExactly("w-ndcv0");
        assertThat(fleet.status().revision()).isEqualTo("a12d8pw2af2wjkt-5e36f3rd");
    }

    @Test
    void aCanaryThatTheCloudTakesIsTriedAgainButNotForEver() {
        Fleet fleet = Fleet.settled("replicas: 2, rollout: {minReadyFor: 5m}");
        fleet.useImage(NEW_IMAGE);
        for (int losses = 0; losses < 3; losses++) {
            fleet.minutes(2);
            assertThat(fleet.verdict().reason()).isEqualTo("TryingCanary");
            fleet.world.cloud.running().get(2).state = Instance.State.TERMINATED;
        }
        fleet.minutes(1);

        assertThat(fleet.verdict().reason()).isEqualTo("RolloutHalted");
    }

    @Test
    void mendingAGateTriesTheCanaryAgain() {
        Fleet fleet = Fleet.settled("replicas: 1");
        fleet.edit("rollout: {trigger: a, progressTimeout: 1m, readinessGates: {conditions: [{type: Mistyped}]}}");
        fleet.awaitReason("RolloutHalted");
        fleet.edit("rollout: {readinessGates: null}");
        fleet.settle();

        assertThat(fleet.world.cloud.vms).hasSize(3);
    }

    @Test
    void troubleAfterTheCanaryIsReported() {
        Fleet fleet = Fleet.settled("replicas: 3");
        fleet.edit("rollout: {trigger: a, progressTimeout: 3m, readinessGates: {allocatable: {gpu: 1}}}");
        fleet.minutes(1);
        fleet.world.cluster.nodes.edit(fleet.names().get(3), "status: {allocatable: {gpu: '1'}}");
        fleet.minutes(6);
        assertThat(fleet.verdict().reason()).isEqualTo("MachineNotReady");

        fleet.world.kubelets.boots = vm -> false;
        fleet.edit("rollout: {readinessGates: null}");
        fleet.minutes(25);
        assertThat(fleet.verdict().reason()).isEqualTo("MachinesFailing");
    }

    @Test
    void aPausedCanaryIsNeitherTimedOutNorDeleted() {
        Fleet fleet = Fleet.settled("replicas: 1, rollout: {progressTimeout: 2m}");
        fleet.useImage(Fleet.BAD_IMAGE);
        fleet.minutes(1);
        fleet.annotateMachine(fleet.names().get(1), Names.PAUSED, "'true'");
        fleet.minutes(30);

        assertThat(fleet.world.machines.all()).hasSize(2).noneMatch(Machine::isMarkedForDeletion);
    }
}
