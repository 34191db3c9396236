package dev.slipway.etcd;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.Names;
import dev.slipway.etcd.plan.Host;
import dev.slipway.sim.Table;
import dev.slipway.sim.Yaml;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DisasterTest {
    @Test
    void changesNothingWithoutQuorumWhateverIsEditedOrErased() {
        Scene scene = Scene.ready("");
        String id = scene.group().id;
        scene.followers().forEach(scene::kill);
        assertThat(scene.await("QuorumLost").message()).contains("1 of 3 voters answer", "EtcdRestore", id);
        assertThat(scene.cluster().getStatus().failureTolerance()).isNegative();
        scene.world.machines.delete(scene.voters().get(0));
        scene.edit(
                "{status: null, metadata: {annotations: {slipway.dev/etcd: null}}, spec: {replicas: 5, template: {spec: {instanceTypes: [m6i.large]}}}}");
        scene.assertFrozenFor(Duration.ofMinutes(30));
        assertThat(scene.cluster().getStatus().clusterID()).isEqualTo(id);
        assertThat(scene.verdict().reason()).isEqualTo("QuorumLost");
    }

    @Test
    void blamesNoMemberForTheTimeThatTheOperatorWasBlind() {
        Scene scene = Scene.ready("");
        scene.etcd.unseen.addAll(scene.voters());
        scene.assertFrozenFor(Duration.ofMinutes(20));
        assertThat(scene.api.slices.get("main-etcd").getEndpoints())
                .allMatch(endpoint -> endpoint.getConditions().getReady());
        scene.etcd.unseen.removeAll(scene.followers());
        scene.assertFrozenFor(Duration.ofMinutes(4));
    }

    @Test
    void rebuildsALostLedgerFromTheMembersAndReplacesNothing() {
        Scene scene = Scene.ready("");
        scene.api.services.delete("main-etcd");
        scene.edit("{status: null, metadata: {annotations: {slipway.dev/etcd: null}}}")
                .settle();
        assertThat(scene.etcd.log).isEmpty();
        assertThat(scene.world.cloud.vms).hasSize(3);
    }

    @Test
    void doesNotBootstrapFromALedgerRestoredFromBeforeTheBootstrap() {
        Scene scene = new Scene().apply("");
        scene.await("WaitingForMachine");
        String early = Names.annotation(scene.cluster(), Names.ETCD_LEDGER);
        scene.settle();
        scene.kill(scene.leader());
        scene.edit("metadata: {annotations: {slipway.dev/etcd: '%s'}}".formatted(early))
                .settle();
        assertThat(scene.etcd.groups).hasSize(1);
        assertThat(scene.voters()).hasSize(3);
    }

    @Test
    void anEmptyApiServerBootstrapsNothingUntilTheInstancesAreAdopted() {
        Scene scene = Scene.ready("");
        Secret authority = scene.world.cluster.secrets.get("main-etcd-ca");
        Stream.of(
                        scene.api.clusters,
                        scene.api.members,
                        scene.world.machines,
                        scene.world.cluster.secrets,
                        scene.api.services,
                        scene.api.slices)
                .forEach(DisasterTest::erase);
        scene.world.cloud.readsFail = true;
        scene.world.restart();
        scene.apply("").await("WaitingForInventory");
        scene.assertFrozenFor(Duration.ofMinutes(2));
        scene.world.cloud.readsFail = false;
        assertThat(scene.await("UnclaimedInstances").message()).contains(scene.voters());
        scene.edit("metadata: {annotations: {slipway.dev/adopt: 'true'}}").assertFrozenFor(Duration.ofMinutes(10));
        assertThat(scene.world.cluster.secrets.all())
                .allMatch(secret -> secret.getData().isEmpty());

        scene.world.cluster.secrets.create(authority);
        scene.settle();
        assertThat(scene.etcd.groups).hasSize(1);
        assertThat(scene.voters()).hasSize(3);
    }

    @Test
    void adoptsUnderALedgerFromBeforeTheBootstrap() {
        Scene scene = new Scene().apply("");
        scene.await("WaitingForMachine");
        String early = Names.annotation(scene.cluster(), Names.ETCD_LEDGER);
        scene.settle();
        erase(scene.api.members);
        erase(scene.world.machines);
        scene.edit("{status: null, metadata: {annotations: {slipway.dev/etcd: '%s'}}}".formatted(early));
        scene.world.restart();
        scene.await("UnclaimedInstances");
        scene.edit("metadata: {annotations: {slipway.dev/adopt: 'true'}}").settle();
        assertThat(scene.etcd.groups).hasSize(1);
    }

    @Test
    void holdsTheClassesCloudCredentials() {
        Scene scene = Scene.ready("replicas: 1");
        scene.world.cluster.secrets.create(Yaml.read(Secret.class, "metadata: {name: cloud, namespace: default}"));
        scene.world.classes.edit("general", "spec: {credentials: {secretName: cloud}}");
        scene.until(() -> scene.world.cluster.secrets.get("cloud").hasFinalizer(Names.ETCD_IN_USE + "main"));
    }

    @Test
    void startsOnAnotherMachineOnlyWhenTheFirstNeverServedAndIsGone() {
        Scene scene = new Scene().apply("template: {spec: {joinTimeout: 2m}}");
        scene.etcd.starts = vm -> false;
        scene.world.invariant = () -> assertThat(scene.world.cloud.running())
                .filteredOn(vm -> "new".equals(scene.etcd.environment(vm).get("ETCD_INITIAL_CLUSTER_STATE")))
                .hasSizeLessThan(2);
        scene.until(() -> scene.world.cloud.vms.size() > 3);
        assertThat(scene.world.cluster.secrets.find("main-etcd-client")).isEmpty();
        scene.etcd.starts = vm -> true;
        scene.settle();
        assertThat(scene.etcd.groups).hasSize(1);
    }

    @Test
    void protectionHoldsEverythingUntilItIsTurnedOff() {
        Scene scene = Scene.ready("");
        scene.world.run(Duration.ofSeconds(15));
        // As the namespace's controller would, with the cluster last.
        for (Table<?> table : List.of(
                scene.world.cluster.secrets,
                scene.world.classes,
                scene.world.machines,
                scene.api.members,
                scene.api.clusters)) {
            table.all().forEach(object -> table.delete(Names.of(object)));
        }
        scene.assertFrozenFor(Duration.ofMinutes(10));
        assertThat(scene.verdict().message()).contains("spec.deletionProtection");
        assertThat(scene.cluster().getStatus().healthyVoters()).isEqualTo(3);
        assertThat(scene.world.cluster.secrets.all())
                .extracting(Names::of)
                .containsExactlyInAnyOrder("main-etcd-ca", "main-etcd-client");
        assertThat(scene.world.classes.all()).hasSize(1);

        scene.allowTermination();
        scene.edit("spec: {deletionProtection: false}");
        scene.until(() ->
                scene.api.clusters.all().isEmpty() && scene.api.members.all().isEmpty());
        assertThat(scene.world.cloud.running()).isEmpty();
        assertThat(List.of(
                        scene.world.cluster.secrets,
                        scene.world.classes,
                        scene.world.machines,
                        scene.api.services,
                        scene.api.slices))
                .allMatch(table -> table.all().isEmpty());
    }

    @Test
    void aCacheThatMissesTheProtectionDestroysNothing() {
        Scene scene = Scene.ready("replicas: 1, deletionProtection: false");
        scene.delayWatches(Duration.ofSeconds(10));
        scene.api.clusters.delete("main");
        scene.world.run(Duration.ofSeconds(5));

        scene.edit("spec: {deletionProtection: true}").assertFrozenFor(Duration.ofMinutes(1));

        assertThat(scene.verdict().reason()).isEqualTo("DeletionProtected");
    }

    @Test
    void orphaningKeepsTheInstancesAndTheKeys() {
        Scene scene = Scene.ready("");
        scene.edit("metadata: {annotations: {slipway.dev/orphan: 'true'}}")
                .api
                .clusters
                .delete("main");
        scene.until(() ->
                scene.api.clusters.all().isEmpty() && scene.api.members.all().isEmpty());
        assertThat(scene.world.cloud.running()).hasSize(3);
        assertThat(scene.world.cluster.secrets.get("main-etcd-ca").getFinalizers())
                .isEmpty();
    }

    @Test
    void orphaningASeatIsAWayOutEvenWithoutQuorum() {
        Scene scene = Scene.ready("");
        String survivor = scene.leader();
        scene.followers().forEach(scene::kill);
        scene.await("QuorumLost");
        scene.api.members.edit(Host.seatOf(survivor), "metadata: {annotations: {slipway.dev/orphan: 'true'}}");
        scene.api.members.delete(Host.seatOf(survivor));
        assertThat(scene.await("UnclaimedInstances").message()).contains(survivor);
        assertThat(scene.world.cloud.running()).hasSize(1);
    }

    @Test
    void leavesAnothersSecretAloneAndStillRepairs() {
        Scene scene = new Scene().apply("");
        scene.world.cluster.secrets.create(Yaml.read(
                Secret.class, "{metadata: {name: main-etcd-client, namespace: default}, data: {mine: eA==}}"));
        assertThat(scene.await("NotPublished").message()).contains("main-etcd-client");
        scene.kill(scene.leader());
        scene.until(() -> Collections.frequency(scene.verbs(), "promote") == 3);
        assertThat(scene.world.cluster.secrets.get("main-etcd-client").getData())
                .containsOnlyKeys("mine");
    }

    @Test
    void aPausedClusterIsWatchedAndLeftAlone() {
        Scene scene = Scene.ready("");
        scene.edit("metadata: {annotations: {slipway.dev/paused: 'true'}}")
                .kill(scene.followers().get(0));
        scene.assertFrozenFor(Duration.ofMinutes(10));
        assertThat(scene.cluster().getStatus().healthyVoters()).isEqualTo(2);
    }

    private static void erase(Table<?> table) {
        for (HasMetadata object : table.all()) {
            table.edit(Names.of(object), "metadata: {finalizers: null}");
            table.delete(Names.of(object));
        }
    }
}
