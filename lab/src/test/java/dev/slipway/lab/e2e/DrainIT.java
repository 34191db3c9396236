package dev.slipway.lab.e2e;

import static dev.slipway.lab.e2e.support.Waits.eventually;
import static dev.slipway.lab.e2e.support.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.lab.core.State;
import dev.slipway.lab.e2e.support.AuditLog;
import dev.slipway.lab.e2e.support.Dev;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.TestMachine;
import dev.slipway.lab.e2e.support.Workloads;
import dev.slipway.lab.fault.Fault;
import dev.slipway.lab.fault.FaultKind;
import dev.slipway.lab.fault.FaultStatus;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** What a deletion waits for, and what it does not. */
@Order(2)
class DrainIT extends EndToEnd {
    private TestMachine machine;
    private Workloads workloads;

    @BeforeEach
    void name() {
        machine = lab.machine();
        workloads = new Workloads(lab, machine);
    }

    @Test
    void aBudgetHoldsTheDrainAndIsNamedWithItsPod() {
        machine.create().awaitReady();
        String free = workloads.pod();
        String guarded = workloads.pod();
        String budget = workloads.budgetFor(guarded);

        machine.delete().awaitReason("DrainBlocked", guarded, budget, "spec.deletion.drainTimeout");
        assertThat(machine.node().getSpec().getUnschedulable()).isTrue();
        assertThat(workloads.isRunning(free)).isFalse();
        throughout(
                Duration.ofSeconds(5),
                () -> assertThat(workloads.isRunning(guarded) && machine.hasLiveInstance())
                        .isTrue());

        lab.kube().policy().v1().podDisruptionBudget().withName(budget).delete();
        machine.awaitGone();
    }

    @Test
    void twoBudgetsOnOnePodAreBothNamedAndADeadlineAddedLaterEndsTheDrain() {
        machine.create().awaitReady();
        String pod = workloads.pod();
        String first = workloads.budgetFor(pod);
        String second = workloads.budgetFor(pod);
        machine.delete().awaitReason("DrainBlocked", pod, first, second, "narrow one");

        machine.patch("spec: {deletion: {drainTimeout: 1s}}");

        machine.awaitGone();
        machine.awaitEvent("ForcedTermination", pod);
    }

    @Test
    void mirrorAndDaemonSetPodsStayWhileOneThatToleratesEverythingIsEvicted() {
        machine.create().awaitReady();
        String mirror =
                workloads.pod("{metadata: {annotations: {kubernetes.io/config.mirror: x}}, spec: {nodeName: %s}}"
                        .formatted(machine.name()));
        String daemon = workloads.daemonSet("");
        String tolerant = workloads.pod("spec: {tolerations: [{operator: Exists}]}");
        AuditLog audit = AuditLog.fromNow();

        machine.delete().awaitGone();

        assertThat(audit.writes())
                .filteredOn(write -> write.resource().equals("pods"))
                .extracting(AuditLog.Request::name)
                .contains(tolerant)
                .noneMatch(name -> name.equals(mirror) || name.startsWith(daemon));
    }

    @Test
    void theDeadlineCountsWhileAPolicyRefusesTheCordon() {
        machine.create().awaitReady();
        String policy = lab.name("no-cordon");
        lab.create("""
                apiVersion: admissionregistration.k8s.io/v1
                kind: ValidatingAdmissionPolicy
                metadata: {name: %s}
                spec:
                  matchConstraints:
                    resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [nodes], resourceNames: [%s], operations: [UPDATE]}]
                  validations: [{expression: "!has(object.spec.unschedulable)", message: this Node stays schedulable}]
                """.formatted(policy, machine.name()));
        lab.create("""
                apiVersion: admissionregistration.k8s.io/v1
                kind: ValidatingAdmissionPolicyBinding
                metadata: {name: %1$s}
                spec: {policyName: %1$s, validationActions: [Deny]}
                """.formatted(policy));
        PatchContext dryRun = new PatchContext.Builder()
                .withPatchType(PatchType.JSON_MERGE)
                .withDryRun(List.of("All"))
                .build();
        eventually(() -> assertThatThrownBy(() -> lab.kube()
                        .nodes()
                        .withName(machine.name())
                        .patch(dryRun, "{\"spec\": {\"unschedulable\": true}}"))
                .hasMessageContaining("stays schedulable"));

        machine.delete().awaitStalled("CordonRefused", "stays schedulable", "spec.deletion.drainTimeout");
        machine.patch("spec: {deletion: {drainTimeout: 1s}}");

        machine.awaitGone();
        machine.awaitEvent("ForcedTermination", "stays schedulable");
    }

    @Test
    void cascadeOrphanKeepsTheInstanceAndForegroundDeletionStillDrainsIt() {
        machine.create().awaitReady();
        String pod = workloads.pod();

        Dev.run("kubectl", "delete", "machine.slipway.dev", machine.name(), "--cascade=orphan", "--wait=false");
        machine.awaitReleased();
        assertThat(workloads.isRunning(pod) && machine.hasLiveInstance()).isTrue();

        machine.create().awaitReady();
        String budget = workloads.budgetFor(pod);
        Dev.run("kubectl", "delete", "machine.slipway.dev", machine.name(), "--cascade=foreground", "--wait=false");
        machine.awaitReason("DrainBlocked", pod);
        lab.kube().policy().v1().podDisruptionBudget().withName(budget).delete();
        machine.awaitGone();
        assertThat(machine.launched()).hasSize(1);
    }

    @Test
    void aStoppedInstanceIsNotDrained() {
        machine.create().awaitReady();
        workloads.budgetFor(workloads.pod());
        lab.cloud().stop(machine.name());
        machine.awaitStalled("InstanceStopped", "start it, or delete this Machine");

        machine.delete().awaitGone();
    }

    @Test
    void anUnreachableNodeIsDrainedForALimitedTimeAndOutlivesItsInstance() {
        machine.create("spec: {deletion: {unreachableTimeout: 2s}}").awaitReady();
        workloads.budgetFor(workloads.pod());
        machine.suffer(Fault.of(FaultKind.PARTITION));
        FaultStatus slow = machine.suffer(Fault.of(FaultKind.SLOW_TERMINATE));

        machine.delete().awaitEvent("ForcedTermination", "spec.deletion.unreachableTimeout");
        lab.awaitHits(slow, 1);
        throughout(Duration.ofSeconds(3), () -> assertThat(machine.node()).isNotNull());

        lab.cloud().clear(slow);
        machine.awaitGone();
    }

    @Test
    void onlyTheVolumesOfEvictedPodsAreAwaited() {
        machine.create().awaitReady();
        String leaving = workloads.attachedVolume();
        String staying = workloads.attachedVolume();
        workloads.pod(Workloads.mounting(leaving));
        String daemon = workloads.daemonSet(Workloads.mounting(staying));

        machine.delete().awaitReason("DetachingVolumes", leaving);
        assertThat(machine.status().toString()).doesNotContain(staying);
        throughout(
                Duration.ofSeconds(3),
                () -> assertThat(workloads.isRunning(daemon) && machine.hasLiveInstance())
                        .isTrue());

        lab.kube().storage().v1().volumeAttachments().withName(leaving).delete();
        machine.awaitGone();
    }

    @Test
    void aVolumeThatNeverDetachesHasADeadline() {
        machine.create("spec: {deletion: {volumeDetachTimeout: 2s}}").awaitReady();
        String volume = workloads.attachedVolume();
        workloads.pod(Workloads.mounting(volume));

        machine.delete().awaitGone();

        machine.awaitEvent("ForcedTermination", volume);
    }

    @Test
    void eachHookHoldsItsStep() {
        String preDrain = "pre-drain.hook.slipway.dev/test";
        String preTerminate = "pre-terminate.hook.slipway.dev/test";
        machine.create("metadata: {annotations: {%s: '', %s: ''}}".formatted(preDrain, preTerminate))
                .awaitReady();
        String pod = workloads.pod();

        machine.delete().awaitReason("WaitingForHook", preDrain);
        assertThat(workloads.isRunning(pod)).isTrue();

        machine.annotate(preDrain, null);
        machine.awaitReason("WaitingForHook", preTerminate);
        assertThat(workloads.isRunning(pod)).isFalse();
        throughout(
                Duration.ofSeconds(3),
                () -> assertThat(machine.onlyInstance().state()).isEqualTo(State.RUNNING));

        machine.annotate(preTerminate, null);
        machine.awaitGone();
    }

    @Test
    void aBootingMachineLosesItsTokenFirstAndANodeThatRegistersLateIsRemoved() {
        machine.suffer(Fault.of(FaultKind.BOOT_DELAY));
        FaultStatus slow = machine.suffer(Fault.of(FaultKind.SLOW_TERMINATE));
        machine.create().awaitReason("WaitingForNode");

        machine.delete();
        lab.awaitHits(slow, 1);
        assertThat(machine.tokens()).isEmpty();
        lab.create("{apiVersion: v1, kind: Node, metadata: {name: %s}, spec: {providerID: '%s'}}"
                .formatted(machine.name(), machine.onlyInstance().providerId()));

        lab.cloud().clear(slow);
        machine.awaitGone();
    }
}
