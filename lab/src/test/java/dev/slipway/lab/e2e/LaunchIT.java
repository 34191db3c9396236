package dev.slipway.lab.e2e;

import static dev.slipway.lab.e2e.support.Waits.eventually;
import static dev.slipway.lab.e2e.support.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.MachinePhase;
import dev.slipway.api.NodeClass;
import dev.slipway.lab.admin.InstanceDetail;
import dev.slipway.lab.e2e.support.Dev;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.TestMachine;
import dev.slipway.lab.fault.Fault;
import dev.slipway.lab.fault.FaultKind;
import dev.slipway.lab.fault.FaultStatus;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** One Machine, one instance, whatever the cloud does with the launch. */
class LaunchIT extends EndToEnd {
    private static final Fault LOST_LAUNCH = Fault.of(FaultKind.LOST_REPLY).onAction("RunInstances");

    @Test
    void theLaunchCallAsksForImdsV2EncryptionAndTags() {
        TestMachine machine = lab.machine().createOf(lab.nodeClass("{tags: {team: platform}, rootDisk: {size: 50Gi}}"));

        InstanceDetail instance = machine.awaitReady().onlyInstance();

        assertThat(instance.metadataOptions()).containsEntry("HttpTokens", "required");
        assertThat(instance.request()).containsValues("slipway.dev/launch-id", instance.clientToken(), "platform");
        assertThat(instance.tags())
                .containsEntry("slipway.dev/installation", "lab")
                .containsEntry("slipway.dev/namespace", "default")
                .containsEntry("slipway.dev/machine", machine.name())
                .containsEntry("team", "platform");
        assertThat(instance.volumes()).singleElement().satisfies(volume -> {
            assertThat(volume.encrypted()).isTrue();
            assertThat(volume.sizeGiB()).isEqualTo(50);
            assertThat(volume.tags()).containsEntry("slipway.dev/machine", machine.name());
        });
        assertThat(machine.get().getSpec().providerID())
                .isEqualTo("aws:///" + instance.zone() + "/" + instance.id())
                .isEqualTo(machine.node().getSpec().getProviderID());
    }

    @Test
    void editedTagsReachTheInstanceAndItsDiskInPlace() {
        HasMetadata nodeClass = lab.nodeClass("{tags: {team: platform, old: x}, capacityType: Spot}");
        TestMachine machine = lab.machine().createOf(nodeClass).awaitReady();

        lab.patch(nodeClass, "spec: {tags: {team: build, old: null}}");

        eventually(() -> assertThat(List.of(
                        machine.onlyInstance().tags(),
                        machine.onlyInstance().volumes().get(0).tags()))
                .allSatisfy(
                        tags -> assertThat(tags).containsEntry("team", "build").doesNotContainKey("old")));
    }

    @Test
    void lostRepliesLeaveOneInstance() {
        TestMachine machine = lab.machine();
        FaultStatus lost = machine.suffer(LOST_LAUNCH);

        machine.create().awaitReady();

        assertThat(lab.cloud().hits(lost)).isPositive();
        assertThat(machine.status().instanceID())
                .isEqualTo(machine.onlyInstance().id());
    }

    @Test
    void aClassEditedAfterALostReplyDoesNotChangeTheRequest() {
        HasMetadata nodeClass = lab.nodeClass("instanceTypes: [m7i.large]");
        TestMachine machine = lab.machine();
        machine.suffer(Fault.of(FaultKind.LAG));
        FaultStatus lost = machine.suffer(LOST_LAUNCH);
        machine.createOf(nodeClass);
        lab.awaitHits(lost, 1);

        lab.patch(nodeClass, "spec: {instanceTypes: [t3.small], tags: {new: tag}, kubelet: {config: {maxPods: 7}}}");
        var edited = lab.kube()
                .resources(NodeClass.class)
                .withName(nodeClass.getMetadata().getName());
        eventually(
                () -> assertThat(edited.get().getStatus().observedGeneration()).isEqualTo(2));
        lab.awaitHits(lost, lab.cloud().hits(lost) + 1);
        lab.cloud().clear(lost);

        assertThat(machine.awaitReady().onlyInstance().type()).isEqualTo("m7i.large");
    }

    @Test
    void noCapacityFallsBackToTheNextType() {
        TestMachine machine = lab.machine();
        // A type of this test's own, since the operator remembers the shortage for every Machine.
        machine.suffer(Fault.of(FaultKind.NO_CAPACITY).ofType("g5.xlarge"));

        machine.create("spec: {instanceTypes: [g5.xlarge, m6i.large]}").awaitReady();

        assertThat(machine.onlyInstance().type()).isEqualTo("m6i.large");
    }

    @Test
    void noCapacityAnywhereIsShownAndRetried() {
        TestMachine machine = lab.machine();
        FaultStatus full = machine.suffer(Fault.of(FaultKind.NO_CAPACITY));
        machine.create("spec: {zone: eu-west-1b, instanceTypes: [t3.small]}")
                .awaitStalled("NoCapacity", "t3.small", "eu-west-1b", "allow more instance types");
        assertThat(machine.launched()).isEmpty();

        lab.cloud().clear(full);

        machine.awaitReady().onlyInstance();
    }

    @Test
    void aLaunchThatFailsLateGivesTheCloudsReason() {
        TestMachine machine = lab.machine();
        machine.suffer(Fault.of(FaultKind.LATE_FAILURE).withCode("Server.InternalError"));

        assertFailsForGood(machine.create(), "InstanceGone", "Server.InternalError");
    }

    @Test
    void aVanishedInstanceFailsItsMachineAndTakesItsNodeAlong() {
        TestMachine machine = lab.readyMachine();

        Dev.run("cloud", "kill", machine.name());

        assertFailsForGood(machine, "InstanceGone", machine.onlyInstance().id());
        eventually(() -> assertThat(machine.node()).isNull());
    }

    @Test
    void aMachineThatNeverJoinsFailsAndLosesItsToken() {
        TestMachine machine = lab.machine();
        machine.suffer(Fault.of(FaultKind.NEVER_BOOTS));

        assertFailsForGood(machine.create("spec: {joinTimeout: 3s}"), "JoinTimeout", "spec.joinTimeout");
    }

    private static void assertFailsForGood(TestMachine machine, String reason, String words) {
        machine.awaitStalled(reason, words);
        assertThat(machine.status().failureMessage()).contains(words);
        assertThat(machine.tokens()).isEmpty();
        machine.annotate("example.com/nudge", "1");
        throughout(Duration.ofSeconds(12), () -> {
            assertThat(machine.status().phase()).isEqualTo(MachinePhase.FAILED);
            machine.onlyInstance();
        });
    }
}
