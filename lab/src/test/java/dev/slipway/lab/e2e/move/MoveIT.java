package dev.slipway.lab.e2e.move;

import static dev.slipway.lab.e2e.support.Waits.eventually;
import static dev.slipway.lab.e2e.support.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSet;
import dev.slipway.api.Names;
import dev.slipway.kube.hold.Hold;
import dev.slipway.kube.hold.HoldLease;
import dev.slipway.lab.e2e.move.TwoManagers.Manager;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.TestSet;
import dev.slipway.machineset.plan.SetState;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class MoveIT extends EndToEnd {
    @Test
    void aPoolMovesThereAndBackWhileGitOpsGoesOnApplyingIt() throws IOException {
        TwoManagers both = new TwoManagers(lab);
        Manager first = both.first;
        Manager second = both.second;
        List<String> instances = both.instances();
        List<String> objects = first.names();
        List<Instant> ages = first.objects().all(Machine.class).stream()
                .map(Machine::firstCreatedAt)
                .toList();

        assertThat(both.succeed(first, second, "--dry-run"))
                .contains("MachineSet/" + both.name, "Secret/motd (copied;", "ConfigMap/issue (copied;")
                .doesNotContain("unrelated");
        assertThat(second.names()).isEmpty();
        assertThat(List.of(first.hold(), second.hold())).containsOnly("none");

        both.succeed(first, second);

        assertThat(second.names()).isEqualTo(objects);
        assertThat(first.names()).isEmpty();
        eventually(
                () -> assertThat(first.kubectl("get", "secrets", "-o", "name").lines())
                        .containsExactly("secret/edge", "secret/motd", "secret/unrelated"));
        assertWhole(second);
        assertThat(both.succeed(first, second)).contains("has been moved already");

        first.apply(both.pool);
        eventually(() -> TestSet.assertReason(first.pool(), "Held", "were moved to https://"));
        eventually(() -> assertThat(first.operator().get("/metrics").body())
                .contains("slipway_held{namespace=\"%s\",purpose=\"MovedAway\"} 1".formatted(both.name)));
        ObjectNode edited = both.pool.deepCopy();
        edited.withObject("/spec/template/spec").remove("joinTimeout");
        second.apply(edited);
        assertThat(second.kubectl("get", "machineset", both.name, "-o", "jsonpath={.spec.template}"))
                .doesNotContain("7m");
        second.awaitReady(2);

        both.succeed(second, first);

        assertThat(first.names()).isEqualTo(objects);
        assertThat(second.names()).isEmpty();
        assertWhole(first);
        assertThat(first.objects().all(Machine.class))
                .map(Machine::firstCreatedAt)
                .isEqualTo(ages);
        assertThat(both.instances()).isEqualTo(instances);
        first.apply(edited.deepCopy().set("spec", edited.withObject("/spec").put("replicas", 3)));
        first.awaitReady(3);
        assertThat(both.instances()).hasSize(3).containsAll(instances);
    }

    @Test
    @Tag("long")
    void eachRefusalNamesItsCureAndLeavesBothSidesAsTheyWere() throws IOException {
        TwoManagers both = new TwoManagers(lab);
        Manager first = both.first;
        Manager second = both.second;
        List<String> instances = both.instances();
        List<String> objects = first.names();

        assertThat(both.fail(first, first)).contains("the same cluster");
        assertThat(both.fail(first, second, "--namespace=kube-public"))
                .contains("kube-public: no operator of the source has announced", "no operator of the destination");

        second.kubectl("create", "secret", "generic", "motd", "--from-literal=text=other");
        ObjectNode copy = both.pool.deepCopy();
        copy.withObject("/spec").put("deletionProtection", false);
        second.apply(copy);
        first.apply("""
                {apiVersion: slipway.dev/v1alpha1, kind: MachineSet, metadata: {name: local},
                 spec: {replicas: 0, template: {spec: {nodeClassName: %s}}}}
                """.formatted(both.name));
        assertThat(both.fail(first, second))
                .contains(
                        "other content: Secret/motd",
                        "objects of these names: MachineSet/" + both.name,
                        "cannot move: MachineSet/local");
        second.kubectl("delete", "secret", "motd");
        second.kubectl("annotate", "machineset", both.name, Names.ORPHAN + "=true");
        second.kubectl("delete", "machineset", both.name);
        first.kubectl("delete", "machineset", "local");

        String field = "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/repair";
        second.kubectl(
                "patch", "crd", "machinesets.slipway.dev", "--type=json", "-p", "[{op: remove, path: " + field + "}]");
        assertThat(both.fail(first, second)).contains("machinesets.slipway.dev lacks spec.repair; apply the crds/");
        second.kubectl("apply", "--server-side", "--force-conflicts", "-f", "crds");

        // The operator may then read no Secret, and so can use no class that names one.
        allowSecrets(second, "secrets", "none");
        assertThat(both.fail(first, second))
                .contains("cannot use NodeClass/" + both.name, "forbidden", "removed the copies")
                .doesNotContain("stopped the source");
        assertThat(second.kubectl("get", "nodeclasses,secrets,configmaps", "-o", "name"))
                .isEmpty();
        allowSecrets(second, "none", "secrets");

        second.operator().kill();
        assertThat(both.fail(first, second, "--timeout=2s")).contains("the destination's operator has not answered");
        second.operator().start();

        Hold other = first.holds().place("Destroy", null, "slipway destroy has begun", unused -> false);
        assertThat(both.fail(first, second)).contains("it is held in the source: slipway destroy has begun");
        first.holds().release(other);

        first.operator().kill();
        assertThat(both.fail(first, second, "--timeout=3s"))
                .contains("the source's operator has not stopped", "released the source's operator");

        assertThat(List.of(first.hold(), second.hold())).containsOnly("none");
        assertThat(first.names()).isEqualTo(objects);
        assertThat(second.names()).isEmpty();

        // An operator that has no leader is as good as stopped, and one that starts later reads the hold first.
        both.succeed(first, second);
        first.apply(both.pool);
        first.operator().start();
        eventually(() -> TestSet.assertReason(first.pool(), "Held"));
        first.kubectl("annotate", "machineset", both.name, Names.ORPHAN + "=true");
        first.kubectl("delete", "machineset", both.name, "--timeout=30s");
        assertWhole(second);
        throughout(Duration.ofSeconds(2), () -> assertThat(both.instances()).isEqualTo(instances));
        assertThat(first.holds().read().flatMap(HoldLease::hold).map(Hold::purpose))
                .contains(Hold.MOVED_AWAY);
    }

    private static void allowSecrets(Manager manager, String from, String to) {
        manager.kube()
                .rbac()
                .clusterRoles()
                .withName("slipway-watched-namespace")
                .edit(role -> {
                    role.getRules().stream()
                            .filter(rule -> rule.getResources().equals(List.of(from)))
                            .forEach(rule -> rule.setResources(List.of(to)));
                    return role;
                });
    }

    static void assertWhole(Manager manager) {
        manager.awaitReady(2);
        MachineSet pool = manager.pool();
        assertThat(manager.hold()).isEqualTo("none");
        assertThat(manager.objects().objects()).noneMatch(Names::isArriving);
        assertThat(SetState.of(pool).reconciledUid())
                .isEqualTo(pool.getMetadata().getUid());
        assertThat(manager.objects().all(Machine.class)).hasSize(2).allSatisfy(machine -> {
            assertThat(machine.hasOwnerReferenceFor(pool)).isTrue();
            assertThat(machine.getFinalizers()).containsExactly(Names.MACHINE_FINALIZER);
            assertThat(machine.getMetadata().getAnnotations()).doesNotContainKeys(Names.PAUSED, Names.ORPHAN);
            assertThat(machine.getStatus().nodeRef()).isNotNull();
        });
    }
}
