package dev.slipway.machine;

import static dev.slipway.cloud.CloudException.Kind.CAPACITY;
import static dev.slipway.cloud.CloudException.Kind.CONFIGURATION;
import static dev.slipway.cloud.CloudException.Kind.CREDENTIALS;
import static dev.slipway.cloud.CloudException.Kind.UNKNOWN_OUTCOME;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.CapacityType;
import dev.slipway.api.MachinePhase;
import dev.slipway.api.Verdict;
import dev.slipway.cloud.CloudException;
import dev.slipway.cloud.Coverage;
import dev.slipway.cloud.Instance;
import dev.slipway.cloud.LaunchRequest;
import dev.slipway.sim.Claimants;
import dev.slipway.sim.MemoryCloud;
import dev.slipway.sim.World;
import dev.slipway.sim.Yaml;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LaunchTest {
    private final World world = new World();

    @Test
    void aCrashAtAnyMomentOfALifeLeavesOneInstanceAndThenNothing() {
        int moment = 0;
        for (boolean crashed = true; crashed; moment++) {
            World faulty = new World();
            faulty.effects.crashAt(moment);
            faulty.cloud.readLag = Duration.ofSeconds(moment % 3 == 0 ? 90 : 0);
            faulty.machines.create(Yaml.machine("m", "nodeLabels: {a: b}"));
            faulty.runUntil("m", MachinePhase.READY);
            assertThat(faulty.cluster.tokens).as("moment %d", moment).isEmpty();
            faulty.machines.delete("m");
            faulty.runUntil(() -> faulty.machines.all().isEmpty());
            assertThat(faulty.cloud.vms).as("moment %d", moment).hasSize(1);
            assertNothingIsLeft(faulty);
            crashed = !faulty.effects.crashIsPending();
        }
        assertThat(moment).isGreaterThan(30);
    }

    @Test
    void deletionAfterACrashAtAnyMomentOfTheLaunchLeavesNothing() {
        for (int moment = 0; moment < 24; moment++) {
            World faulty = new World();
            faulty.cloud.readLag = Duration.ofSeconds(90);
            faulty.effects.crashAt(moment);
            faulty.machines.create(Yaml.machine("m", ""));
            faulty.runUntil(() -> !faulty.effects.crashIsPending());
            faulty.machines.delete("m");
            faulty.runUntil(() -> faulty.machines.all().isEmpty());
            assertThat(faulty.cloud.running()).as("moment %d", moment).isEmpty();
            assertThat(faulty.cluster.tokens).as("moment %d", moment).isEmpty();
        }
    }

    @Test
    void aLostReplyIsFollowedByTheSameRequestEvenAfterAnEditAndARestart() {
        loseTheFirstReply();
        world.classes.edit(
                "general", "spec: {instanceTypes: [t3.small], tags: {a: b}, kubelet: {config: {maxPods: 5}}}");
        world.restart();
        world.runUntil("m", MachinePhase.READY);
        assertThat(world.cloud.sent).hasSize(2).containsOnly(world.cloud.sent.get(0));
        assertThat(world.cloud.vms).hasSize(1);
    }

    @Test
    void aRefusalOfTheSecondSendDoesNotProveThatTheFirstFailed() {
        loseTheFirstReply();
        world.cloud.refusal = request -> CREDENTIALS;
        world.run(Duration.ofSeconds(30));
        assertThat(world.verdict("m").reason()).isEqualTo("CloudAccessDenied");
        world.runUntil("m", MachinePhase.READY);
        assertThat(world.cloud.sent).containsOnly(world.cloud.sent.get(0));
    }

    @Test
    void aRequestThatCanNoLongerBeRebuiltIsNotSentInAnotherForm() {
        loseTheFirstReply();
        world.cluster.server = "https://moved.example:6443";
        world.runUntil("m", MachinePhase.READY);
        assertThat(world.cloud.sent).hasSize(1);
    }

    @Test
    void userDataThatWasOutdatedBeforeItsFirstSendIsNeverSent() {
        world.invariant = () -> {
            if (LaunchRecord.readable(world.machines.get("m")).isPresent()) {
                world.cluster.server = "https://moved.example:6443";
            }
        };
        world.machines.create(Yaml.machine("m", ""));

        world.runUntil("m", MachinePhase.READY);

        assertThat(world.cloud.sent)
                .singleElement()
                .matches(sent -> sent.identity().launchId().endsWith("-2"));
        assertThat(Claimants.userData(world.cloud.vms.get(0))).contains("moved.example");
    }

    @Test
    void suchARequestIsReplacedOnceAConclusiveListingShowsNoInstance() {
        world.cloud.refusal = request -> UNKNOWN_OUTCOME;
        world.machines.create(Yaml.machine("m", ""));
        world.runUntil(() -> !world.cloud.sent.isEmpty());
        Instant doubted = world.clock.instant();
        world.cloud.refusal = request -> null;
        world.cluster.server = "https://moved.example:6443";
        world.runUntil("m", MachinePhase.READY);
        assertThat(world.cloud.vms)
                .singleElement()
                .satisfies(vm -> assertThat(vm.launchedAt).isAfter(doubted.plus(Coverage.READ_LAG)));
    }

    @Test
    void fallsBackOverZonesThenTypesThenToOnDemand() {
        world.cloud.refusal = request -> request.placement().spot() ? CAPACITY : null;
        world.machines.create(Yaml.machine("m", "capacityType: SpotFirst"));
        world.runUntil("m", MachinePhase.READY);
        assertThat(world.cloud.sent.stream()
                        .map(request -> request.placement().instanceType().substring(0, 2)))
                .containsExactly("m7", "m7", "m7", "m6", "m6", "m6", "m7");
        assertThat(world.cloud.sent.stream().map(request -> request.identity().launchId()))
                .doesNotHaveDuplicates();
        assertThat(world.machines.get("m").getStatus().capacityType()).isEqualTo(CapacityType.ON_DEMAND);
        assertThat(world.cluster.tokens).isEmpty();
    }

    @Test
    void terminatesAnInstanceThatTurnsUpForARefusedAttempt() {
        world.cloud.refusal = request -> world.cloud.sent.size() == 1 ? CAPACITY : null;
        world.machines.create(Yaml.machine("m", ""));
        world.runUntil("m", MachinePhase.READY);
        MemoryCloud.Vm late = world.cloud.start(world.cloud.sent.get(0));
        world.run(Duration.ofMinutes(1));
        assertThat(late.state).isEqualTo(Instance.State.TERMINATED);
        assertThat(world.cloud.running()).hasSize(1);
    }

    @Test
    void backsOffFromRefusalsAndStartsAgainAtOnceAfterAnEdit() {
        world.cloud.refusal = request -> request.placement().instanceType().equals("nope") ? CONFIGURATION : null;
        world.machines.create(Yaml.machine("m", "instanceTypes: [nope], zone: eu-west-1a"));
        world.run(Duration.ofHours(1));
        assertThat(world.cloud.sent).hasSizeBetween(10, 20);
        assertThat(world.verdict("m").state()).isEqualTo(Verdict.State.STALLED);
        world.machines.edit("m", "spec: {instanceTypes: null}");
        world.run(Duration.ofSeconds(10));
        assertThat(world.machines.get("m").getStatus().phase()).isEqualTo(MachinePhase.READY);
        assertThat(world.cluster.secrets.all()).hasSize(1);
    }

    @Test
    void anHourOfUnknownErrorsIsRetriedEverywhereAndDeletionStillFinishes() {
        world.cloud.refusal = request -> UNKNOWN_OUTCOME;
        world.machines.create(Yaml.machine("m", ""));
        world.run(Duration.ofMinutes(1));
        world.effects.log.clear();
        world.run(Duration.ofHours(1));
        assertThat(world.verdict("m").reason()).isEqualTo("CloudUnavailable");
        assertThat(world.verdict("m").message()).contains("the cloud says UNKNOWN_OUTCOME");
        assertThat(world.cloud.sent).hasSizeLessThan(100);
        assertThat(world.cloud.sent.stream().map(LaunchRequest::placement).distinct())
                .hasSize(6);
        assertThat(world.effects.log).filteredOn("status Machine"::equals).hasSizeLessThan(25);
        world.machines.delete("m");
        world.runUntil(() -> world.machines.all().isEmpty());
        assertNothingIsLeft(world);
    }

    @Test
    void theTokenOutlivesASlowLaunchAndASlowBoot() {
        Instant until = world.clock.instant().plus(Duration.ofMinutes(20));
        world.cloud.refusal = request -> world.clock.instant().isBefore(until) ? CloudException.Kind.THROTTLED : null;
        world.kubelets.bootTime = Duration.ofMinutes(20);
        world.machines.create(Yaml.machine("m", "joinTimeout: 25m"));
        world.runUntil("m", MachinePhase.READY);
        assertThat(world.cloud.vms).hasSize(1);
    }

    @Test
    void launchesNothingWhileTheCloudCannotBeListed() {
        world.cloud.readsFail = true;
        world.machines.create(Yaml.machine("m", ""));
        world.run(Duration.ofMinutes(10));
        assertThat(world.cloud.sent).isEmpty();
        assertThat(world.verdict("m").message()).contains("listing", "THROTTLED");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "zone: mars-1a | spec.zone | eu-west-1a",
                "nodeLabels: {'a b': c} | spec.nodeLabels[a b] | at most 63",
                "taints: [{key: node.kubernetes.io/not-ready, effect: NoSchedule}] | spec.taints[0].key | another key",
                "kubernetesVersion: 1.29.0 | spec.kubernetesVersion | 1.31",
                "providerID: 'aws:///a/i-1' | spec.providerID | remove the field",
                "clusterName: other | spec.clusterName | create it, or correct the name"
            })
    void badInputStallsWithTheFieldAndTheCure(String spec, String field, String cure) {
        world.machines.create(Yaml.machine("m", spec));
        world.run(Duration.ofSeconds(15));
        assertThat(world.verdict("m").state()).isEqualTo(Verdict.State.STALLED);
        assertThat(world.verdict("m").message()).startsWith(field).contains(cure);
        assertThat(world.cloud.sent).isEmpty();
    }

    private void loseTheFirstReply() {
        world.cloud.repliesToLose = 1;
        world.cloud.readLag = Duration.ofSeconds(90);
        world.machines.create(Yaml.machine("m", ""));
        world.runUntil(() -> !world.cloud.sent.isEmpty());
    }

    private static void assertNothingIsLeft(World world) {
        assertThat(world.cloud.running()).isEmpty();
        assertThat(world.cluster.nodes.all()).isEmpty();
        assertThat(world.cluster.tokens).isEmpty();
        assertThat(world.cluster.secrets.all()).isEmpty();
    }
}
