package dev.slipway.lab.e2e.move;

import static dev.slipway.lab.e2e.support.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.api.EtcdRestore;
import dev.slipway.api.EtcdRestoreStatus;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSet;
import dev.slipway.api.Names;
import dev.slipway.cli.move.ApiObjects;
import dev.slipway.cli.move.ObjectTransfer;
import dev.slipway.cluster.objects.ObjectSet;
import dev.slipway.lab.e2e.support.Dev;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.Yaml;
import io.fabric8.kubernetes.api.model.Secret;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Against the garbage collector and the admission policies, in a namespace that no operator watches. */
class ObjectTransferIT extends EndToEnd {
    private static final String MANIFEST = """
            {kind: MachineSet, metadata: {name: pool},
             spec: {deletionProtection: true, template: {spec: {nodeClassName: c, joinTimeout: 7m}}}}
            """;

    private String namespace;
    private ObjectTransfer transfer;

    @BeforeEach
    void makeNamespace() {
        namespace = lab.name("transfer");
        lab.create("{apiVersion: v1, kind: Namespace, metadata: {name: %s}}".formatted(namespace));
        transfer = new ObjectTransfer(lab.kube());
        lab.afterwards(() -> transfer.remove(present()));
    }

    @Test
    void whatDependsOnAUidOrAGenerationIsCarriedOver() {
        ObjectSet set = setOf(pool(), machine("current", "", 4), machine("behind", "", 3), object("""
                {kind: EtcdRestore, metadata: {name: monday, generation: 1},
                 spec: {etcdClusterName: e, replacesClusterID: "a1", snapshot: {backupName: e-20260131T120000Z-k3j2h1g0}},
                 status: {observedGeneration: 1, phase: Completed}}
                """), object("""
                {kind: Secret, type: slipway.dev/revision, immutable: true, data: {key: YQ==},
                 metadata: {name: revision, ownerReferences: [{apiVersion: slipway.dev/v1alpha1, kind: Machine, name: current, uid: current}]}}
                """));

        transfer.copy(set);
        transfer.verify(set);

        ObjectSet copied = present();
        MachineSet pool = copied.all(MachineSet.class).get(0);
        List<Machine> machines = copied.all(Machine.class);
        assertThat(Names.annotation(pool, Names.SET_STATE))
                .contains(pool.getMetadata().getUid());
        assertThat(pool.getStatus().observedGeneration())
                .isEqualTo(pool.getMetadata().getGeneration());
        assertThat(machines).allMatch(machine -> machine.hasOwnerReferenceFor(pool));
        assertThat(machines)
                .map(machine -> machine.getStatus().observedGeneration())
                .containsExactly(0L, 1L);
        assertThat(copied.all(Secret.class).get(0).hasOwnerReferenceFor(machines.get(1)))
                .isTrue();
        assertThat(copied.all(EtcdRestore.class).get(0).getStatus().phase())
                .isEqualTo(EtcdRestoreStatus.Phase.COMPLETED);

        transfer.copy(set);
        throughout(Duration.ofSeconds(1), () -> assertThat(present().toJson()).isEqualTo(copied.toJson()));

        transfer.remove(set);
        assertThat(present().objects()).isEmpty();
    }

    @Test
    void aMachineThatWasBeingDeletedStillIsAndReplacingItsOwnerDeletesNoOther() {
        ObjectNode leaving = machine("leaving", "deletionTimestamp: '2026-01-01T00:00:00Z',", 4);
        leaving.withArray("/metadata/finalizers").add("orphan");
        ObjectNode edited = pool();
        edited.withObject("/spec").put("replicas", 9);
        transfer.copy(setOf(pool(), machine("staying", "", 4), leaving));

        ObjectSet later = setOf(edited, machine("staying", "", 4), leaving);
        assertThat(transfer.conflicts(later).objects()).map(Names::of).containsExactly("pool");
        transfer.copy(later);

        throughout(Duration.ofSeconds(1), () -> {
            transfer.verify(later);
            assertThat(present().all(Machine.class))
                    .map(Machine::isMarkedForDeletion)
                    .containsExactly(true, false);
        });
    }

    @Test
    void aCopyMayGainFieldsButNotLoseThem() {
        ObjectSet set = setOf(pool());
        transfer.copy(set);
        MachineSet copy = present().all(MachineSet.class).get(0);

        lab.patch(copy, "{metadata: {labels: {added: by-a-webhook}}, spec: {autoscaling: {max: 5}}}");
        transfer.verify(set);

        lab.patch(copy, "metadata: {annotations: {slipway.dev/state: null}}");
        assertThatThrownBy(() -> transfer.verify(set)).hasMessageContaining("the copy of MachineSet/pool differs");
    }

    /** An object from a laptop or a backup has no field managers. */
    @ParameterizedTest
    @ValueSource(strings = {"--server-side=false", "--server-side=true"})
    void aLaterApplyCanRemoveTheUsersFieldsAndLeavesSlipways(String how, @TempDir Path directory) throws IOException {
        ObjectNode pool = pool();
        pool.withObject("/metadata/annotations")
                .put(
                        "kubectl.kubernetes.io/last-applied-configuration",
                        object(MANIFEST).toString());
        transfer.copy(setOf(pool));
        ObjectNode edited = object(MANIFEST);
        edited.withObject("/spec").put("deletionProtection", false);
        edited.withObject("/spec/template/spec").remove("joinTimeout");

        Dev.run(
                "kubectl",
                "apply",
                how,
                "-f",
                Files.writeString(directory.resolve("pool.json"), edited.toString())
                        .toString());

        MachineSet applied = present().all(MachineSet.class).get(0);
        assertThat(applied.getSpec().template().spec().joinTimeout()).isNotEqualTo("7m");
        assertThat(applied.getSpec().deletionProtectionOrDefault()).isFalse();
        assertThat(applied.getSpec().replicas()).isEqualTo(2);
        assertThat(applied.getFinalizers()).containsExactly(Names.MACHINE_SET);
        assertThat(Names.annotation(applied, Names.SET_STATE)).contains("r1");
    }

    private ObjectNode pool() {
        ObjectNode pool = object(MANIFEST);
        Yaml.overlay(pool, Yaml.parse("""
                metadata:
                  uid: former-pool
                  generation: 7
                  finalizers: [slipway.dev/machine-set]
                  annotations: {slipway.dev/state: '{"good": "r1", "reconciledUid": "former-pool"}'}
                spec: {replicas: 2}
                status: {observedGeneration: 7}
                """));
        return pool;
    }

    private ObjectNode machine(String name, String metadata, int observedGeneration) {
        return object("""
                {kind: Machine,
                 metadata: {name: %1$s, uid: %1$s, generation: 4, %2$s finalizers: [slipway.dev/machine],
                   annotations: {slipway.dev/parent: MachineSet/pool},
                   ownerReferences: [{apiVersion: slipway.dev/v1alpha1, kind: MachineSet, name: pool, uid: former-pool},
                                     {apiVersion: v1, kind: ConfigMap, name: absent, uid: absent}]},
                 spec: {nodeClassName: c}, status: {observedGeneration: %3$d}}
                """.formatted(name, metadata, observedGeneration));
    }

    private ObjectNode object(String yaml) {
        ObjectNode object = Yaml.parse(yaml);
        object.put("apiVersion", object.path("kind").asText().equals("Secret") ? "v1" : "slipway.dev/v1alpha1");
        object.withObject("/metadata").put("namespace", namespace);
        return object;
    }

    private static ObjectSet setOf(ObjectNode... objects) {
        return ObjectSet.parse(Stream.of(objects)
                        .map(ObjectNode::toString)
                        .collect(Collectors.joining(",", "{\"items\": [", "]}")))
                .orElseThrow();
    }

    private ObjectSet present() {
        return ObjectSet.ofNamespace(new ApiObjects(lab.kube()), namespace);
    }
}
