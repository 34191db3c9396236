package dev.slipway.lab.e2e;

import static dev.slipway.lab.e2e.support.Waits.eventually;
import static dev.slipway.lab.e2e.support.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.api.Machine;
import dev.slipway.lab.admin.InstanceSummary;
import dev.slipway.lab.core.State;
import dev.slipway.lab.e2e.support.Dev;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.Installation;
import dev.slipway.lab.e2e.support.TestSet;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MachineSetIT extends EndToEnd {
    @Test
    void scalesByKubectlChangesNodesInPlaceReplacesALostInstanceAndLeavesNothing() {
        TestSet set = lab.setIn("default")
                .create("{replicas: 0, template: {spec: {nodeLabels: {a: old}}}}")
                .awaitReady();
        Dev.run("kubectl", "scale", "machineset", set.name(), "--replicas=3");
        set.awaitReady();
        assertThat(set.instances())
                .extracting(InstanceSummary::zone)
                .containsExactlyInAnyOrder("eu-west-1a", "eu-west-1b", "eu-west-1c");
        assertThat(Dev.run("kubectl", "get", "swms", set.name())).containsPattern(" 3 +3 +3 +MachinesReady");

        set.edit("template: {spec: {nodeLabels: {a: null, b: new}}}");
        for (String name : set.machineNames()) {
            eventually(() -> assertThat(lab.kube()
                            .nodes()
                            .withName(name)
                            .get()
                            .getMetadata()
                            .getLabels())
                    .containsEntry("b", "new")
                    .doesNotContainKey("a"));
        }

        String lost = set.machineNames().get(0);
        lab.cloud().kill(lost);
        eventually(() -> assertThat(set.machineNames()).hasSize(3).doesNotContain(lost));
        set.awaitReady();
        assertThat(set.everLaunched()).isEqualTo(4);

        set.delete();
        set.awaitGone();
        assertThat(Dev.run("kubectl", "get", "secrets,nodes", "-o", "name")).doesNotContain(set.name());
    }

    @Test
    void rebootsAnUnhealthyNodeOnceAndThenReplacesIt() {
        TestSet set = lab.setIn("default")
                .create(
                        "{replicas: 1, repair: {maxUnhealthy: 100%, conditions: [{type: KernelDeadlock, status: 'True', unhealthyFor: 1s}]}}")
                .awaitReady();
        String ill = set.machineNames().get(0);
        Dev.run(
                "kubectl",
                "patch",
                "node",
                ill,
                "--subresource=status",
                "-p",
                "status: {conditions: [{type: KernelDeadlock, status: 'True'}]}");

        // The timeout runs from the request, so a short one could end the Machine before its reboot.
        eventually(() -> assertThat(lab.cloud().details(ill).get(0).reboots()).isEqualTo(1));
        set.edit("repair: {rebootTimeout: 5s}");
        eventually(() -> assertThat(set.machineNames()).hasSize(1).doesNotContain(ill));
        assertThat(lab.operator().log()).containsOnlyOnce(ill + " Rebooted");
    }

    @Test
    void protectionRefusesAPruneAndHoldsWhenTheNamespaceIsDeleted() throws IOException {
        Installation side = new Installation(lab);
        side.operator().start();
        TestSet set = lab.setIn(side.name())
                .create("{replicas: 1, deletionProtection: true}")
                .awaitReady();
        assertThatThrownBy(set::delete).hasMessageContaining("spec.deletionProtection is on");

        lab.kube().namespaces().withName(side.name()).delete();
        set.awaitReason("DeletionProtected");
        eventually(() -> assertThat(set.machines()).singleElement().matches(Machine::isMarkedForDeletion));
        throughout(
                Duration.ofSeconds(25),
                () -> assertThat(set.instances())
                        .extracting(InstanceSummary::state)
                        .containsExactly(State.RUNNING));

        set.edit("deletionProtection: false");
        set.awaitGone();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            replicas: -1 | spec.replicas
            rollout: {maxSurge: 0} | spec.rollout.maxUnavailable
            rollout: {maxSurge: lots} | such as 2 or 25%
            rollout: {maxUnavailable: -1} | such as 2 or 25%
            autoscaling: {min: 3, max: 2} | must not exceed max
            disruption: {maxAge: 30d} | such as 720h
            template: {spec: {providerID: x}} | a template cannot have it
            template: {spec: {role: Etcd}} | makes workers
            {zones: [a], template: {spec: {zone: b}}} | give either zones or
            """)
    void theApiServerRefusesBadInputWithItsCure(String spec, String words) {
        assertThatThrownBy(() -> lab.setIn("default").create(spec)).hasMessageContaining(words);
    }
}
