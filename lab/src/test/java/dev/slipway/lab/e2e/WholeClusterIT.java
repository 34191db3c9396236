package dev.slipway.lab.e2e;

import static dev.slipway.lab.e2e.support.Waits.eventually;
import static dev.slipway.lab.e2e.support.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.MachinePhase;
import dev.slipway.lab.e2e.support.AuditLog;
import dev.slipway.lab.e2e.support.Dev;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.Installation;
import dev.slipway.lab.e2e.support.TestMachine;
import dev.slipway.lab.e2e.support.Workloads;
import dev.slipway.lab.fault.Fault;
import dev.slipway.lab.fault.FaultKind;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** What shows only with the cluster and the cloud to oneself. */
@Isolated("restarts the lab's operator, and reads or changes what all tests share")
class WholeClusterIT extends EndToEnd {
    /** Longer than the time between two listings of the cloud. */
    private static final Duration A_LISTING = Duration.ofSeconds(15);

    @Test
    void aSettledFleetCausesNoWritesNotEvenAcrossARestart() {
        List<TestMachine> fleet = List.of(
                lab.machine().create(),
                lab.machine().create("spec: {nodeLabels: {a: b}, taints: [{key: c, effect: NoSchedule}]}"));
        lab.machine().create("spec: {nodeClassName: absent}").awaitPhase(MachinePhase.PENDING);
        fleet.forEach(TestMachine::awaitReady);
        // A serving certificate is approved, and events are written, shortly after a Machine is Ready.
        AuditLog.awaitSilence(Duration.ofSeconds(3));
        AuditLog audit = AuditLog.fromNow();
        long launches = lab.cloud().calls("RunInstances");
        long retags = lab.cloud().calls("CreateTags");

        throughout(A_LISTING, () -> assertThat(audit.writes()).isEmpty());
        lab.operator().stop();
        long listings = lab.cloud().calls("DescribeInstances");
        lab.operator().start();
        eventually(() -> assertThat(lab.cloud().calls("DescribeInstances")).isGreaterThan(listings));
        throughout(Duration.ofSeconds(5), () -> assertThat(audit.writes()).isEmpty());

        assertThat(lab.cloud().calls("RunInstances")).isEqualTo(launches);
        assertThat(lab.cloud().calls("CreateTags")).isEqualTo(retags);
        fleet.forEach(TestMachine::delete);
    }

    @Test
    void unrelatedPodsAndSecretsAreNeverListedOrWatched() {
        String large = lab.name("large");
        lab.create("{apiVersion: v1, kind: Secret, metadata: {name: %s}, stringData: {x: %s}}"
                .formatted(large, "x".repeat(500_000)));
        AuditLog audit = AuditLog.fromNow();
        TestMachine machine = lab.readyMachine();
        new Workloads(lab, machine).pod();
        machine.delete().awaitGone();

        // The log shows a watch once it has ended.
        lab.operator().stop();
        eventually(() -> assertThat(audit.requests())
                .anyMatch(request ->
                        request.verb().equals("watch") && request.resource().equals("nodes")));
        lab.operator().start();

        assertThat(audit.requests()).noneMatch(request -> request.name().equals(large) || request.code() == 403);
        assertThat(audit.requests())
                .filteredOn(request -> Set.of("list", "watch").contains(request.verb())
                        && Set.of("pods", "secrets", "configmaps").contains(request.resource()))
                .isNotEmpty()
                .allMatch(request ->
                        request.verb().equals("list") && request.uri().contains("spec.nodeName%3D" + machine.name()));
    }

    @Test
    void aClusterThatWouldApproveAnyNameGetsNoMachineUntilItsBindingIsGone() throws IOException {
        HasMetadata binding = lab.create("""
                apiVersion: rbac.authorization.k8s.io/v1
                kind: ClusterRoleBinding
                metadata: {name: %s}
                roleRef:
                  apiGroup: rbac.authorization.k8s.io
                  kind: ClusterRole
                  name: system:certificates.k8s.io:certificatesigningrequests:nodeclient
                subjects: [{apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:bootstrappers"}]
                """.formatted(lab.name("approve-all")));

        lab.operator().stop();
        int logged = lab.operator().log().length();
        lab.operator().start();

        TestMachine worker = lab.machine().create().awaitStalled("TokensAutoApproved", "to narrower groups");
        assertThat(worker.launched()).isEmpty();

        assertThat(lab.operator().log().substring(logged)).contains("a stolen token could pose as any node");

        Installation told = new Installation(lab);
        told.operator("--allow-auto-approved-tokens").start();
        told.machine().create().awaitReady().awaitEvent("TokensAutoApproved", "to narrower groups");

        lab.kube().resource(binding).delete();
        worker.awaitReady();
    }

    @Test
    void cascadeOrphanCountsEvenIfTheOperatorWasDown() {
        TestMachine machine = lab.readyMachine();
        lab.operator().stop();
        try {
            Dev.run("kubectl", "delete", "machine.slipway.dev", machine.name(), "--cascade=orphan", "--wait=false");
            throughout(
                    Duration.ofSeconds(5),
                    () -> assertThat(machine.get().getFinalizers()).contains("orphan"));
        } finally {
            lab.operator().start();
        }
        machine.awaitReleased();
        assertThat(machine.hasLiveInstance()).isTrue();

        machine.create().awaitReady();
    }

    @Test
    void cleaningUpAfterADeadInstanceSparesTheOneThatGotItsAddress() {
        TestMachine dead = lab.readyMachine();
        // Keeps the dead instance's Node there while its successor joins.
        dead.annotate("slipway.dev/paused", "true");
        lab.cloud().kill(dead.name());
        eventually(() -> assertThat(dead.hasLiveInstance()).isFalse());
        TestMachine heir = lab.machine();
        heir.suffer(Fault.of(FaultKind.REUSE_ADDRESS));
        heir.create("spec: {zone: %s}".formatted(dead.onlyInstance().zone())).awaitReady();

        dead.annotate("slipway.dev/paused", null);
        dead.delete().awaitGone();

        assertThat(heir.onlyInstance().address()).isEqualTo(dead.onlyInstance().address());
        assertThat(heir.hasLiveInstance()).isTrue();
        assertThat(heir.node().getSpec().getUnschedulable()).isNull();
    }

    @Test
    void whatNewerCrdsAllowStallsOnlyItsOwnObject() {
        String spec = "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties";
        var crd = lab.kube().apiextensions().v1().customResourceDefinitions().withName("machines.slipway.dev");
        crd.patch(PatchContext.of(PatchType.JSON), """
                [{"op": "add", "path": "%1$s/capacityType/enum/0", "value": "Reserved"},
                 {"op": "add", "path": "%1$s/novelty", "value": {"type": "string"}}]
                """.formatted(spec));
        lab.afterwards(() -> crd.patch(PatchContext.of(PatchType.JSON), """
                [{"op": "remove", "path": "%1$s/capacityType/enum/0"}, {"op": "remove", "path": "%1$s/novelty"}]
                """.formatted(spec)));
        TestMachine odd = lab.machine().create("spec: {nodeClassName: absent}");
        String[] ready = {"kubectl", "get", "swm", odd.name(), "-o", "jsonpath={.status.conditions[0].message}"};
        lab.afterwards(() -> patchRaw(odd, "{capacityType: null, novelty: null}"));

        eventually(() -> patchRaw(odd, "{capacityType: Reserved, novelty: new, nodeClassName: e2e-simulated}"));
        eventually(() -> assertThat(Dev.run(ready)).startsWith("spec.capacityType: this release"));

        lab.operator().stop();
        lab.operator().start();
        lab.readyMachine();
        assertThat(odd.launched()).isEmpty();

        patchRaw(odd, "{capacityType: null}");
        eventually(() -> assertThat(Dev.run(ready)).endsWith("is Ready"));
    }

    @Test
    void probesAndMetricsAnswer() {
        lab.readyMachine();

        assertThat(lab.operator().get("/healthz").status()).isEqualTo(200);
        assertThat(lab.operator().get("/readyz").status()).isEqualTo(200);
        eventually(() -> assertThat(lab.operator().get("/metrics").body())
                .containsPattern("slipway_machines\\{phase=\"Ready\"} [1-9]")
                .contains(
                        "slipway_machines_stalled",
                        "slipway_reconciles_seconds_count",
                        "RunInstances",
                        "jvm_memory_used_bytes"));
    }

    /** Through kubectl, since the tests' own types could not read the result. */
    private static void patchRaw(TestMachine machine, String spec) {
        Dev.run("kubectl", "patch", "swm", machine.name(), "--type=merge", "-p", "spec: " + spec);
    }
}
