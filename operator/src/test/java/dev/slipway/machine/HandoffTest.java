package dev.slipway.machine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.HandoffStatus;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.MachinePhase;
import dev.slipway.api.Names;
import dev.slipway.bootstrap.Additions;
import dev.slipway.cloud.CloudException;
import dev.slipway.handoff.Supplies;
import dev.slipway.kube.Json;
import dev.slipway.node.JoinTokens;
import dev.slipway.nodeclass.Draft;
import dev.slipway.nodeclass.Revision;
import dev.slipway.nodeclass.Revisions;
import dev.slipway.pki.Entropy;
import dev.slipway.pki.SigningRequest;
import dev.slipway.sim.Claimants;
import dev.slipway.sim.World;
import dev.slipway.sim.Yaml;
import io.fabric8.kubernetes.api.model.Secret;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HandoffTest {
    private static final String PASSWORD = "correct horse battery staple";
    private static final Additions ADDITIONS = new Additions(
            List.of(new Additions.File("/etc/peer/settings", 0644, "for all\n")),
            List.of(),
            List.of(new Additions.Script("peer", "true")),
            List.of(new Additions.MadeKey("peer", "/etc/peer/key")),
            List.of(new Additions.Supplied("certificate", "/etc/peer/certificate", 0644)));

    private final World world = withSecretFile();

    @Test
    void aCrashAtAnyMomentStillDeliversTheSecretAndLeavesNothing() {
        int moment = 0;
        for (boolean crashed = true; crashed; moment++) {
            World faulty = withSecretFile();
            faulty.effects.crashAt(moment);
            faulty.machines.create(Yaml.machine("m", ""));
            faulty.runUntil("m", MachinePhase.READY);

            assertThat(files(faulty)).as("moment %d", moment).containsEntry("/etc/password", PASSWORD);
            assertClosed(faulty);
            crashed = !faulty.effects.crashIsPending();
        }
        assertThat(moment).isGreaterThan(40);
    }

    @Test
    void anEtcdMachinesHandoffThatADeposedLeaderClosesIsOpenedAgain() {
        world.claimants.boots = vm -> false;
        world.cloud.refusal = request -> CloudException.Kind.CAPACITY;
        createOwned(world);
        world.runUntilDeposedBefore("revoke token", () -> {
            world.cloud.refusal = request -> null;
            world.runUntil("m", MachinePhase.BOOTING);
        });
        assertThat(world.leases.table.all()).isEmpty();
        world.claimants.boots = vm -> true;

        for (int second = 0; second < 120; second++) {
            supplyOnRequest(world);
            world.run(Duration.ofSeconds(1));
        }

        assertThat(files(world)).containsEntry("/etc/peer/certificate", "signed");
        assertClosed(world);
    }

    @Test
    void aCrashAtAnyMomentStillDeliversTheOwnersPart() {
        int moment = 0;
        for (boolean crashed = true; crashed; moment++) {
            World faulty = withSecretFile();
            createOwned(faulty);
            faulty.effects.crashAt(moment);
            faulty.runUntil(() -> {
                supplyOnRequest(faulty);
                return faulty.machines.get("m").getStatus().phase() == MachinePhase.READY;
            });

            assertThat(files(faulty)).as("moment %d", moment).containsEntry("/etc/peer/certificate", "signed");
            assertClosed(faulty);
            crashed = !faulty.effects.crashIsPending();
        }
        assertThat(moment).isGreaterThan(30);
    }

    @Test
    void deletionAfterACrashAtAnyMomentLeavesNothing() {
        for (int moment = 0; moment < 44; moment++) {
            World faulty = withSecretFile();
            faulty.effects.crashAt(moment);
            faulty.machines.create(Yaml.machine("m", ""));
            faulty.runUntil(() -> !faulty.effects.crashIsPending());
            faulty.machines.delete("m");
            faulty.runUntil(() -> faulty.machines.all().isEmpty());

            assertClosed(faulty);
            assertThat(faulty.cloud.running()).as("moment %d", moment).isEmpty();
        }
    }

    @Test
    void aMachineWithoutOnePaysNothingForIt() {
        World plain = new World();
        plain.machines.create(Yaml.machine("m", ""));
        plain.runUntil("m", MachinePhase.READY);
        assertThat(plain.machines.get("m").getStatus().handoff()).isNull();
        plain.machines.delete("m");
        plain.runUntil(() -> plain.machines.all().isEmpty());

        assertThat(plain.effects.log)
                .doesNotContain("create Lease", "delete Lease", "put handoff token")
                .containsOnlyOnce("create Secret", "delete Secret", "revoke token");
    }

    @Test
    void neitherTheSecretNorTheJoinTokenIsInUserDataOrOnTheMachine() {
        List<String> seen = new ArrayList<>();
        world.invariant = () -> seen.add(Json.write(world.machines.all()));
        world.machines.create(Yaml.machine("m", ""));
        world.runUntil("m", MachinePhase.READY);

        seen.add(Claimants.userData(world.cloud.vms.get(0)));
        String joinToken = JoinTokens.id(world.cloud.sent.get(0).identity().launchId()) + ".";
        assertThat(files(world).get("/etc/kubernetes/bootstrap-kubelet.conf")).contains(joinToken);
        assertThat(String.join("", seen)).doesNotContain(PASSWORD, base64(PASSWORD), joinToken);
    }

    @Test
    void theRevisionKeepsItsCopyWhenTheSecretChangesOrGoes() {
        world.claimants.boots = vm -> false;
        world.machines.create(Yaml.machine("m", ""));
        world.runUntil("m", MachinePhase.BOOTING);
        String before = draft(world, "").id();
        world.cluster.secrets.edit("login", "data: {password: %s}".formatted(base64("new")));
        String after = draft(world, "").id();
        world.cluster.secrets.delete("login");
        world.restart();
        world.claimants.boots = vm -> true;
        world.runUntil("m", MachinePhase.READY);

        assertThat(after).isNotEqualTo(before).startsWith(Revision.inputsOf(before));
        assertThat(files(world)).containsEntry("/etc/password", PASSWORD);
    }

    @Test
    void onlyTheFirstClaimIsAnswered() {
        createOwned(world);
        world.runUntil(() -> Supplies.requestOf(world.machines.get("m")).isPresent());
        HandoffStatus first = world.machines.get("m").getStatus().handoff();
        String otherKey = Base64.getEncoder()
                .encodeToString(Claimants.newKey().getPublic().getEncoded());
        world.leases.table.edit(first.name(), "spec: {holderIdentity: '%s'}".formatted(otherKey));
        world.pause(Duration.ofSeconds(1));
        world.run(Duration.ofSeconds(5));

        assertThat(world.machines.get("m").getStatus().handoff()).isEqualTo(first);
        supplyOnRequest(world);
        world.runUntil("m", MachinePhase.READY);
        assertThat(files(world)).containsEntry("/etc/password", PASSWORD);
    }

    @ParameterizedTest
    @ValueSource(strings = {"not a key", "AAAA", " ", "KEY peer", "KEY peer:AAAA", "KEY"})
    void aMalformedClaimFailsTheMachineAndIsNotAnswered(String claim) {
        world.claimants.boots = vm -> false;
        createOwned(world);
        world.runUntil("m", MachinePhase.BOOTING);
        String key = Base64.getEncoder()
                .encodeToString(Claimants.newKey().getPublic().getEncoded());
        world.leases.table.edit(
                world.machines.get("m").getStatus().handoff().name(),
                "spec: {holderIdentity: '%s'}".formatted(claim.replace("KEY", key)));
        world.runUntil("m", MachinePhase.FAILED);

        assertThat(world.verdict("m").reason()).isEqualTo("HandoffRefused");
        assertClosed(world);
    }

    @Test
    void waitsForItsOwnerByNameAndFailsAtTheDeadline() {
        createOwned(world);
        world.run(Duration.ofMinutes(19));
        assertThat(world.verdict("m").message()).isEqualTo("waiting for NodeClass/general to supply certificate");
        assertThat(Supplies.requestOf(world.machines.get("m"))).hasValueSatisfying(request -> {
            assertThat(SigningRequest.parse(request.certificateRequests().get("peer")))
                    .isPresent();
            assertThat(request.addresses())
                    .isEqualTo(world.cloud.vms.get(0).view().addresses());
        });

        world.runUntil("m", MachinePhase.FAILED);
        assertThat(world.verdict("m").reason()).isEqualTo("HandoffTimeout");
        assertClosed(world);
    }

    @Test
    void anEtcdMachineHasNoKubeletAndIsHeldByAPreTerminateHook() {
        world.machines.create(Yaml.machine("m", "role: Etcd"));
        world.runUntil("m", MachinePhase.READY);
        assertThat(files(world).keySet())
                .contains("/etc/password")
                .noneMatch(path -> path.matches(".*(kube|containerd).*"));
        assertThat(world.effects.log).doesNotContain("put token");

        world.effects.log.clear();
        world.pause(Duration.ofHours(2));
        world.run(Duration.ofMinutes(30));
        assertThat(world.effects.log).isEmpty();

        world.machines.edit("m", "metadata: {annotations: {pre-terminate.hook.slipway.dev/etcd: ''}}");
        world.machines.delete("m");
        world.run(Duration.ofMinutes(30));
        assertThat(world.verdict("m").reason()).isEqualTo("WaitingForHook");
        assertThat(world.cloud.running()).hasSize(1);

        world.machines.edit("m", "metadata: {annotations: {pre-terminate.hook.slipway.dev/etcd: null}}");
        world.runUntil(() -> world.machines.all().isEmpty());
        assertThat(world.cloud.running()).isEmpty();
    }

    @Test
    void anEtcdMachineThatLostItsRecordIsAdoptedAsReady() {
        world.machines.create(Yaml.machine("m", "role: Etcd"));
        world.runUntil("m", MachinePhase.READY);
        world.machines.edit("m", "{metadata: {annotations: {slipway.dev/launch: null}}, status: null}");
        world.restart();
        world.runUntil("m", MachinePhase.READY);

        assertThat(world.cloud.vms).hasSize(1);
    }

    @Test
    void anEtcdRevisionCoversOnlyWhatTheRoleUses() {
        world.run(Duration.ofSeconds(3));
        Revision before = draft(world, "role: Etcd");
        world.cluster.version = "1.35.0";
        world.classes.edit(
                "general",
                "spec: {kubelet: {config: {maxPods: 5}}, containerd: {sandboxImage: p}, downloads: {cniVersion: 1.7.0}}");
        world.run(Duration.ofSeconds(3));
        assertThat(draft(world, "role: Etcd").id()).isEqualTo(before.id());
        assertThat(before.extend(ADDITIONS, Map.of("version", "1")).id())
                .isEqualTo(before.extend(Additions.NONE, Map.of("version", "1")).id())
                .doesNotStartWith(Revision.inputsOf(
                        before.extend(ADDITIONS, Map.of("version", "2")).id()));

        world.classes.edit("general", "spec: {rootDisk: {size: 77Gi}}");
        world.run(Duration.ofSeconds(3));
        assertThat(draft(world, "role: Etcd").id()).doesNotStartWith(Revision.inputsOf(before.id()));
    }

    @Test
    void anEtcdMachineRefusesWhatOnlyANodeHas() {
        world.machines.create(Yaml.machine("m", "role: Etcd, nodeLabels: {a: b}"));
        world.run(Duration.ofSeconds(15));

        assertThat(world.verdict("m").message()).startsWith("spec.nodeLabels").contains("remove the field");
    }

    private static World withSecretFile() {
        World world = new World();
        world.cluster.secrets.create(Yaml.read(
                Secret.class,
                "{metadata: {namespace: default, name: login}, type: Opaque, data: {password: %s}}"
                        .formatted(base64(PASSWORD))));
        world.classes.edit(
                "general",
                "spec: {files: [{path: /etc/password, contentFrom: {secretKeyRef: {name: login, key: password}}}]}");
        return world;
    }

    private static Revision draft(World world, String spec) {
        return ((Draft.Usable) world.drafts()
                        .draft(new Key("default", "m"), Yaml.machine("m", spec).getSpec(), "spec"))
                .revision();
    }

    /** Any object will do as the owner. */
    private static void createOwned(World world) {
        world.run(Duration.ofSeconds(3));
        Revision revision = draft(world, "role: Etcd").extend(ADDITIONS, Map.of());
        new Revisions(world.cluster, Entropy.secure()).store(world.classes.get("general"), revision);
        Machine machine = Yaml.machine("m", "role: Etcd");
        machine.getMetadata().setAnnotations(Map.of(Names.PARENT, "NodeClass/general", Names.REVISION, revision.id()));
        world.machines.create(machine);
    }

    /** The owner runs in the operator's process, so the crash may be its own. */
    private static void supplyOnRequest(World world) {
        Machine machine = world.machines.get("m");
        Supplies supplies = new Supplies(world.cluster);
        if (Supplies.requestOf(machine).isPresent() && !supplies.isSupplied(machine)) {
            world.inOperator(() -> supplies.supply(machine, Map.of("certificate", "signed".getBytes(UTF_8))));
        }
    }

    private static Map<String, String> files(World world) {
        assertThat(world.cloud.vms).hasSize(1);
        return world.claimants.received(world.cloud.vms.get(0));
    }

    private static void assertClosed(World world) {
        assertThat(world.cluster.tokens).isEmpty();
        assertThat(world.leases.users).isEmpty();
        assertThat(world.leases.table.all()).isEmpty();
        assertThat(world.cluster.secrets.all()).extracting(Secret::getType).doesNotContain("slipway.dev/handoff");
    }

    private static String base64(String text) {
        return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
    }
}
