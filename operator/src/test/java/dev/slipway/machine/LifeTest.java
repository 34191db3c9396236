package dev.slipway.machine;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.api.Machine;
import dev.slipway.api.MachinePhase;
import dev.slipway.api.Names;
import dev.slipway.api.Risk;
import dev.slipway.cloud.Instance;
import dev.slipway.kube.Json;
import dev.slipway.sim.MemoryCloud;
import dev.slipway.sim.World;
import dev.slipway.sim.Yaml;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LifeTest {
    private final World world = new World();
    private MemoryCloud.Vm vm;

    @BeforeEach
    void haveAnHourOldMachine() {
        world.machines.create(Yaml.machine("m", ""));
        world.runUntil("m", MachinePhase.READY);
        world.pause(Duration.ofHours(1));
        world.effects.log.clear();
        world.run(Duration.ofSeconds(20));
        vm = world.cloud.vms.get(0);
    }

    @Test
    void aSettledMachineCausesNoWritesEvenAcrossARestart() {
        world.run(Duration.ofMinutes(30));
        assertThat(world.effects.log).isEmpty();
    }

    @Test
    void aBriefAbsenceFromReadsChangesNothing() {
        vm.hidden = true;
        world.run(Duration.ofSeconds(45));
        vm.hidden = false;
        world.run(Duration.ofMinutes(5));
        assertThat(world.effects.log).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"Unknown, 30", "True, 1800"})
    void listingsThatShowOnlyPartsNeitherFailALiveMachineNorSkipItsDrain(String ready, int seconds) {
        world.kubelets.report("m", ready);
        world.cluster.pods.create(
                Yaml.read(Pod.class, "metadata: {name: web, namespace: default}\nspec: {nodeName: m}"));
        world.cluster.evictionRefusal = "no budget";
        showOnlyParts(seconds);
        assertThat(world.machines.get("m").getStatus().phase()).isNotEqualTo(MachinePhase.FAILED);

        world.machines.delete("m");
        showOnlyParts(seconds);
        assertThat(world.effects.log).doesNotContain("terminate");
    }

    private void showOnlyParts(int seconds) {
        vm.state = Instance.State.INCOMPLETE;
        world.run(Duration.ofSeconds(seconds));
        vm.state = Instance.State.RUNNING;
        world.run(Duration.ofMinutes(3));
    }

    @Test
    void neitherFailingReadsNorAnotherAccountNorLostTagsProveAbsence() {
        world.cloud.readsFail = true;
        world.run(Duration.ofMinutes(10));
        world.cloud.readsFail = false;
        vm.untagged = true;
        world.run(Duration.ofMinutes(10));
        world.cloud.account = "222222222222";
        world.run(Duration.ofMinutes(10));
        assertThat(world.machines.get("m").getStatus().phase()).isEqualTo(MachinePhase.READY);
        world.machines.delete("m");
        world.run(Duration.ofMinutes(10));
        assertThat(world.verdict("m").message()).contains("account 222222222222, not 111111111111");
        world.cloud.account = "111111111111";
        world.runUntil(() -> world.machines.all().isEmpty());
        assertThat(world.cloud.running()).isEmpty();
    }

    @Test
    void anEtcdMachineWhoseInstanceCannotBeCheckedSaysSoAndKeepsItsPhase() {
        world.machines.create(Yaml.machine("etcd", "role: Etcd"));
        world.runUntil("etcd", MachinePhase.READY);
        world.cloud.readsFail = true;
        world.run(Duration.ofMinutes(16));
        world.restart();
        world.run(Duration.ofSeconds(20));
        assertThat(Risk.of(world.machines.get("etcd").getStatus().conditions()))
                .extracting(Risk::type)
                .containsExactly("InstanceNotChecked");
        assertThat(world.machines.get("etcd").getStatus().phase()).isEqualTo(MachinePhase.READY);

        world.cloud.readsFail = false;
        world.runUntil(() ->
                Risk.of(world.machines.get("etcd").getStatus().conditions()).isEmpty());
    }

    @Test
    void aLastingAbsenceFailsTheMachineForGoodEvenIfItsStatusIsLost() {
        vm.hidden = true;
        world.runUntil("m", MachinePhase.FAILED);
        world.machines.edit("m", "status: null");
        world.restart();
        world.run(Duration.ofMinutes(10));
        assertThat(world.machines.get("m").getStatus().failureMessage()).contains(vm.id, "no longer exists");
        assertThat(world.cloud.sent).hasSize(1);
        assertThat(world.cluster.nodes.all()).isEmpty();
    }

    @Test
    void holdsTheFinalizerWhileAnAcceptedTerminationIsNotCarriedOut() {
        world.cloud.ignoresTermination = true;
        world.machines.delete("m");
        world.run(Duration.ofMinutes(10));
        assertThat(world.machines.get("m").getStatus().phase()).isEqualTo(MachinePhase.TERMINATING);
        assertThat(world.cluster.nodes.all()).hasSize(1);
        world.cloud.ignoresTermination = false;
        world.runUntil(() -> world.machines.all().isEmpty());
        assertThat(world.cloud.running()).isEmpty();
    }

    @Test
    void findsItsInstanceAgainWhenTheRecordIsStripped() {
        world.machines.edit("m", "{metadata: {annotations: null}, status: null}");
        world.machines.delete("m");
        world.restart();
        world.runUntil(() -> world.machines.all().isEmpty());
        assertThat(world.cloud.running()).isEmpty();
    }

    @Test
    void aCopyOfTheManifestNeverTouchesTheOriginalsInstance() {
        Machine copy = Yaml.read(
                Machine.class, Json.write(world.machines.get("m")).replaceFirst("\"name\":\"m\"", "\"name\":\"copy\""));
        world.machines.create(copy);
        world.run(Duration.ofSeconds(20));
        assertThat(world.verdict("copy").message()).contains("copied from the Machine default/m");
        world.machines.delete("copy");
        world.runUntil(() -> world.machines.find("copy").isEmpty());
        assertThat(world.cloud.running()).containsExactly(vm);
        assertThat(world.cluster.nodes.all()).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "null", "{}", "[1", "{\"identity\":{}}"})
    void aDamagedRecordStallsOnlyItsOwnMachine(String record) {
        world.machines.edit("m", "metadata: {annotations: {slipway.dev/launch: '" + record + "'}}");
        world.machines.create(Yaml.machine("other", ""));
        world.runUntil("other", MachinePhase.READY);
        assertThat(world.verdict("m").message()).contains("is damaged");
        assertThat(world.cloud.vms).hasSize(2);
    }

    @Test
    void changesOnlyItsOwnTagsInPlace() {
        vm.tags.put("theirs", "kept");
        world.classes.edit("general", "spec: {tags: {a: one, b: two}}");
        world.run(Duration.ofSeconds(10));
        world.classes.edit("general", "spec: {tags: {a: null, b: three}}");
        world.run(Duration.ofSeconds(10));
        assertThat(vm.tags).isEqualTo(Map.of("theirs", "kept", "b", "three"));
    }

    @Test
    void aNodeThatStopsReportingIsUnhealthyAndRecovers() {
        world.kubelets.report("m", "Unknown");
        world.runUntil("m", MachinePhase.UNHEALTHY);
        world.kubelets.report("m", "True");
        world.runUntil("m", MachinePhase.READY);
        assertThat(world.effects.log).containsOnly("status Machine");
    }

    @Test
    void readsTheRecordAsItIsStored() {
        Machine machine = Yaml.machine("m", "");
        machine.getMetadata().getAnnotations().put(Names.LAUNCH, """
                {"identity":{"installation":"prod","machine":{"namespace":"default","name":"m"},"parent":null,"launchId":"abc-2"},
                 "connection":{"cloud":"aws","region":"eu-west-1"},"account":"1",
                 "placement":{"zone":"eu-west-1a","subnet":"subnet-1","instanceType":"m7i.large","spot":true},"tags":{"a":"b"},
                 "request":{"revision":"r","kubernetesVersion":"1.34.3","takesCloudName":true,"userDataDigest":"d"},
                 "refusal":{"reason":"NoCapacity","message":"none"},"retryAt":"2026-01-01T00:00:00Z",
                 "instance":{"id":"i-1","providerId":"aws:///eu-west-1a/i-1","nodeName":"i-1","launchedAt":"2026-01-01T00:00:00Z"},
                 "failure":{"reason":"JoinTimeout","message":"late"}}
                """);
        LaunchRecord launch = LaunchRecord.readable(machine).orElseThrow();
        assertThat(Json.tree(launch))
                .isEqualTo(Json.read(Names.annotation(machine, Names.LAUNCH), JsonNode.class)
                        .orElseThrow());
        assertThat(launch.tokenId()).isEqualTo("icd99x");
    }

    @Test
    void anAfterJoinScriptThatRunsOrHasFailedIsNotReady() {
        world.cluster.nodes.edit("m", "metadata: {labels: {slipway.dev/after-join: pending}}");
        world.runUntil("m", MachinePhase.UNHEALTHY);
        assertThat(world.verdict("m").reason()).isEqualTo("AfterJoinRunning");

        world.cluster.nodes.edit("m", "metadata: {labels: {slipway.dev/after-join: exit-3}}");
        world.runUntil(() -> world.verdict("m").message().contains("failed with exit 3"));

        world.cluster.nodes.edit("m", "metadata: {labels: {slipway.dev/after-join: null}}");
        world.runUntil("m", MachinePhase.READY);
    }
}
