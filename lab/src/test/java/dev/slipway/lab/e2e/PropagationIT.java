package dev.slipway.lab.e2e;

import static dev.slipway.lab.e2e.support.Waits.eventually;
import static dev.slipway.lab.e2e.support.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.Names;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.Installation;
import dev.slipway.lab.e2e.support.SideOperator;
import dev.slipway.lab.e2e.support.TestSet;
import io.fabric8.kubernetes.api.model.DeletionPropagation;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.ValidatingAdmissionPolicyBinding;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Deletes pools under each propagation policy, with the real garbage collector. */
class PropagationIT extends EndToEnd {
    private enum Safeguard {
        NONE,
        PROTECTION,
        ANNOTATION
    }

    private record Case(DeletionPropagation policy, Safeguard safeguard, TestSet set, String revisionSecret) {
        boolean keepsItsInstance() {
            return safeguard != Safeguard.NONE || policy == DeletionPropagation.ORPHAN;
        }

        boolean isHeld() {
            return safeguard == Safeguard.PROTECTION && policy != DeletionPropagation.ORPHAN;
        }

        @Override
        public String toString() {
            return policy + " with " + safeguard;
        }
    }

    private String namespace;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void onlyAPlainDeletionEndsAPoolsMachinesAndRevisions(boolean operatorIsDown) throws IOException {
        Installation installation = new Installation(lab);
        namespace = installation.name();
        SideOperator operator = installation.operator().start();
        leaveOutTheAdmissionPolicy();
        List<Case> cases = settledPools();

        if (operatorIsDown) {
            operator.stop();
        }
        cases.forEach(each -> lab.kube()
                .resource(each.set().get())
                .withPropagationPolicy(each.policy())
                .delete());
        if (operatorIsDown) {
            eventually(() -> assertThat(cases)
                    .as("the garbage collector has finished")
                    .allSatisfy(
                            each -> assertThat(each.set().get().getFinalizers()).containsExactly(Names.MACHINE_SET)));
            operator.start();
        }

        eventually(() -> assertThat(cases).allSatisfy(this::assertOutcome));
        throughout(Duration.ofSeconds(5), () -> assertThat(cases).allSatisfy(this::assertOutcome));
    }

    @Test
    void aPoolOutlivesItsClassUnderEveryPolicy() {
        for (DeletionPropagation policy : DeletionPropagation.values()) {
            HasMetadata nodeClass = lab.nodeClass("");
            TestSet set = lab.setIn("default")
                    .create("{replicas: 1, rollout: {minReadyFor: 0s}, template: {spec: {nodeClassName: %s}}}"
                            .formatted(Names.of(nodeClass)))
                    .awaitReady();
            eventually(
                    () -> assertThat(set.get().getStatus().lastGoodRevision()).isNotNull());

            lab.kube().resource(nodeClass).withPropagationPolicy(policy).delete();
            set.awaitReason("NodeClassNotFound");
            set.edit("replicas: 2");

            eventually(() -> assertThat(set.get().getStatus().readyReplicas()).isEqualTo(2));
            assertThat(set.everLaunched()).isEqualTo(2);
        }
    }

    /** The policy is optional, and would refuse the protected deletions before the operator saw them. */
    private void leaveOutTheAdmissionPolicy() {
        HasMetadata binding = lab.kube()
                .resources(ValidatingAdmissionPolicyBinding.class)
                .withName("slipway-deletion-protection")
                .get();
        lab.patch(
                binding,
                "spec: {matchResources: {namespaceSelector: {matchExpressions: [{key: no-deletion-policy, operator: DoesNotExist}]}}}");
        lab.patch(
                lab.kube().namespaces().withName(namespace).get(), "metadata: {labels: {no-deletion-policy: 'true'}}");
    }

    private List<Case> settledPools() {
        List<Supplier<Case>> coming = new ArrayList<>();
        for (DeletionPropagation policy : DeletionPropagation.values()) {
            for (Safeguard safeguard : Safeguard.values()) {
                TestSet set = lab.setIn(namespace)
                        .create("{replicas: 1, deletionProtection: %s}".formatted(safeguard == Safeguard.PROTECTION));
                coming.add(() -> {
                    String revision = set.awaitReady().get().getStatus().revision();
                    if (safeguard == Safeguard.ANNOTATION) {
                        lab.patch(set.get(), "metadata: {annotations: {slipway.dev/orphan: 'true'}}");
                        eventually(() -> assertThat(
                                        set.machines().get(0).getMetadata().getAnnotations())
                                .containsKey(Names.PRE_DRAIN_HOOK + "machine-set"));
                    }
                    return new Case(policy, safeguard, set, "slipway-machineset-" + set.name() + "-" + revision);
                });
            }
        }
        List<Case> cases = coming.stream().map(Supplier::get).toList();
        lab.afterwards(() -> endWhatWasKept(cases.stream().map(Case::set).toList()));
        return cases;
    }

    private void assertOutcome(Case each) {
        TestSet set = each.set();
        if (each.isHeld()) {
            TestSet.assertReason(set.get(), "DeletionProtected");
        } else {
            assertThat(set.get() == null).as("the set is gone").isTrue();
        }
        assertThat(set.instances()).hasSize(each.keepsItsInstance() ? 1 : 0);
        assertThat(lab.kube()
                                .secrets()
                                .inNamespace(namespace)
                                .withName(each.revisionSecret())
                                .get()
                        != null)
                .as("the revision's Secret exists")
                .isEqualTo(each.keepsItsInstance());
        if (each.keepsItsInstance() && each.policy() != DeletionPropagation.FOREGROUND) {
            assertThat(set.machines()).singleElement().matches(machine -> !machine.isMarkedForDeletion());
        }
    }

    private void endWhatWasKept(List<TestSet> sets) {
        for (TestSet set : sets) {
            if (set.get() != null) {
                set.edit("deletionProtection: false");
            }
            set.machines().forEach(machine -> lab.kube().resource(machine).delete());
            set.instances().forEach(instance -> lab.cloud().kill(instance.machine()));
        }
        eventually(() -> assertThat(sets)
                .allMatch(set -> set.machines().isEmpty() && set.instances().isEmpty()));
    }
}
