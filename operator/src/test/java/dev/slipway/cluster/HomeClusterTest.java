package dev.slipway.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.EtcdRestore;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSet;
import dev.slipway.api.MachineSpec;
import dev.slipway.api.Names;
import dev.slipway.api.ReadyState;
import dev.slipway.etcd.FullHomeEtcd;
import dev.slipway.etcd.client.EtcdClient.Alarm;
import dev.slipway.sim.MemoryEtcd;
import dev.slipway.sim.Simulation;
import dev.slipway.sim.Yaml;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The operator runs in the cluster that it manages. */
class HomeClusterTest {
    private static final String ONE = "controlPlane: {replicas: 1}";

    private HomeFixture home;
    private ClusterFixture fixture;
    private Simulation sim;

    private void given(String spec) {
        home = new HomeFixture(spec);
        fixture = home.fixture;
        sim = fixture.sim;
    }

    @Test
    void anotherClusterIsNotHome() {
        assertThat(ClusterFixture.ready(ONE).cluster().getStatus().home()).isNull();
    }

    @Test
    void itIsNotDeletedEvenUnprotectedAndDisconnectedAndTheDeletionCanBeUndone() {
        given(ONE + ", deletionProtection: false");
        fixture.withWorkers("").until(() -> sim.machines.all().size() == 3).settle();
        List<String> machines = sim.machines.all().stream().map(Names::of).toList();
        Set<String> balanced = Set.copyOf(sim.cloud.balancer.members);

        sim.cloud.balancer.members.clear();
        sim.clusters.delete("demo");
        sim.restart();
        assertThat(fixture.await("HomeCluster").message()).contains("slipway destroy", Names.CLUSTER_FINALIZER);
        sim.cloud.balancer.members.addAll(balanced);
        sim.run(Duration.ofMinutes(3));

        sim.clusters.edit("demo", "metadata: {finalizers: null}");
        sim.run(Duration.ofMinutes(1));
        fixture.apply(ONE).settle();
        assertThat(fixture.cluster().saysHome()).isTrue();
        assertThat(sim.machines.all()).noneMatch(Machine::isMarkedForDeletion);
        assertThat(sim.machines.all()).map(Names::of).isEqualTo(machines);
    }

    @Test
    void norIsItDeletedWithEverythingInItsNamespace() {
        given(ONE + ", deletionProtection: false");
        String machine = fixture.controlPlane().get(0);
        fixture.servingAtLeast = 1;

        // Without the Cluster's controller, nothing protects the EtcdCluster again.
        sim.clusters.edit("demo", "metadata: {annotations: {slipway.dev/paused: 'true'}}");
        sim.etcd.clusters.edit(
                "demo", "{metadata: {annotations: {slipway.dev/paused: 'false'}}, spec: {deletionProtection: false}}");
        sim.clusters.edit("demo", "metadata: {finalizers: null}");
        sim.clusters.delete("demo");
        sim.etcd.clusters.delete("demo");
        sim.etcd.members.all().forEach(member -> sim.etcd.members.delete(Names.of(member)));
        sim.machines.delete(machine);
        sim.run(Duration.ofMinutes(5));

        assertThat(ReadyState.of(sim.etcd.clusters.get("demo").getStatus().conditions()))
                .map(ReadyState::reason)
                .contains("HomeCluster");
        assertThat(Names.annotation(sim.machines.get(machine), Names.ETCD_HOOK)).isNotNull();
    }

    @Test
    void aRestoreIsRefusedForGood() {
        given(ONE + ", etcd: {backup: {s3: {bucket: backups, prefix: demo}}}");
        fixture.until(() -> sim.etcd.clusters.get("demo").getStatus().backup() != null
                && sim.etcd.clusters.get("demo").getStatus().backup().lastBackupName() != null);
        var etcd = sim.etcd.clusters.get("demo").getStatus();
        sim.etcd.restores.create(Yaml.read(
                EtcdRestore.class, """
                metadata: {name: r, namespace: default}
                spec: {etcdClusterName: demo, replacesClusterID: '%s', snapshot: {backupName: %s}}
                """.formatted(etcd.clusterID(), etcd.backup().lastBackupName())));
        fixture.servingAtLeast = 1;
        sim.run(Duration.ofMinutes(1));

        // As after a move to a management cluster.
        sim.invariant = () -> {};
        sim.cluster.nodes.all().forEach(node -> sim.cluster.nodes.delete(Names.of(node)));
        sim.restart();
        sim.run(Duration.ofMinutes(3));

        assertThat(fixture.cluster().saysHome()).isFalse();
        assertThat(ReadyState.of(sim.etcd.restores.get("r").getStatus().conditions())
                        .orElseThrow()
                        .message())
                .contains("slipway recover");
        assertThat(sim.machines.all()).noneMatch(machine -> Names.isSet(machine, Names.STOP));
    }

    @Test
    void aRollToMachinesThatCannotRunTheOperatorRetiresNothingAndCanBeReverted() {
        given(ONE);
        List<String> old = fixture.controlPlane();
        home.pulls = old::contains;
        fixture.servingAtLeast = 1;
        fixture.edit("controlPlane: {apiServer: {args: {v: '2'}}}");
        fixture.until(() -> fixture.readyState().message().contains("ImagePullBackOff"));
        assertThat(fixture.readyState().state()).isEqualTo(ReadyState.State.STALLED);
        sim.run(Duration.ofMinutes(5));
        assertThat(sim.machines.get(old.get(0)).isMarkedForDeletion()).isFalse();

        fixture.edit("controlPlane: {apiServer: null}").settle();
        assertThat(fixture.controlPlane()).isEqualTo(old);
    }

    @Test
    void theOnlyMachineStaysUntilItsSuccessorRunsTheOperatorWhateverItsDeadline() {
        given("controlPlane: {replicas: 1, template: {spec: {deletion: {drainTimeout: 1m}}}}");
        String old = fixture.controlPlane().get(0);
        home.pulls = old::equals;
        home.setStatus(old, "status: {conditions: [{type: Ready, status: 'False'}]}");
        fixture.servingAtLeast = 1;
        sim.machines.delete(old);
        sim.run(Duration.ofMinutes(8));
        assertThat(sim.etcd.servers.groups.get(0).voters())
                .anyMatch(voter -> voter.name().equals(old));

        home.pulls = node -> true;
        fixture.until(() -> sim.machines.find(old).isEmpty()).settle();
    }

    @Test
    void aClusterDoesNotShrinkToAMachineWithoutAnOperator() {
        given("controlPlane: {replicas: 3}");
        String kept = fixture.controlPlane().get(0);
        home.setStatus(kept, "status: {conditions: [{type: Ready, status: 'False'}]}");
        fixture.edit("controlPlane: {replicas: 1}");
        fixture.until(() -> fixture.readyState().state() == ReadyState.State.STALLED);
        assertThat(fixture.readyState().message()).contains("on Node " + kept + " is not ready");
        assertThat(sim.etcd.servers.groups.get(0).voters()).hasSize(3);

        home.setStatus(kept, "status: {conditions: [{type: Ready, status: 'True'}]}");
        assertThat(fixture.settle().controlPlane()).containsExactly(kept);
    }

    @Test
    void itStaysHomeWithoutItsNodes() {
        given(ONE + ", deletionProtection: false");
        sim.cluster.server = fixture.cluster().getStatus().endpoint();
        sim.invariant = () -> {};
        sim.clusters.delete("demo");
        sim.cluster.nodes.delete(fixture.controlPlane().get(0));
        sim.restart();
        sim.run(Duration.ofMinutes(1));

        assertThat(fixture.readyState().reason()).isEqualTo("HomeCluster");
        assertThat(sim.machines.all()).hasSize(1).noneMatch(Machine::isMarkedForDeletion);
    }

    @Test
    void aDeadMachineIsReplacedEvenWhileTheImageCannotBePulled() {
        given("controlPlane: {replicas: 3}");
        List<String> old = fixture.controlPlane();
        home.pulls = old::contains;
        for (String dead : old.subList(0, 2)) {
            fixture.kill(dead);
            fixture.until(() -> sim.machines.find(dead).isEmpty()).settle();
        }
        assertThat(fixture.controlPlane()).hasSize(3).contains(old.get(2));
    }

    @Test
    void aMinorityMayBeStoppedButNoMore() {
        given("controlPlane: {replicas: 3, repair: {unhealthyFor: 1h}}");
        List<String> machines = fixture.controlPlane();
        String stop = "metadata: {annotations: {slipway.dev/stop: 'true'}}";
        sim.machines.edit(machines.get(0), stop);
        fixture.until(() -> sim.readyState(machines.get(0)).reason().equals("Stopped"));

        sim.machines.edit(machines.get(1), stop);
        sim.run(Duration.ofMinutes(1));

        assertThat(sim.readyState(machines.get(1)).reason()).isEqualTo("StopRefused");
        assertThat(sim.etcd.servers.groups.get(0).hasQuorum()).isTrue();
    }

    @Test
    void aPoolThatNamesNoClusterKeepsToItsVersionsAndHoldsItsUpgradeBack() {
        given(ONE);
        assertThat(sim.cluster.version).as("the operator's own API server").isEqualTo("1.34.3");
        pool("default", "");
        pool("old", "kubernetesVersion: 1.30.0");
        fixture.until(() -> fixture.machines(MachineSpec.Role.WORKER).count() == 2)
                .settle();

        assertThat(fixture.machines(MachineSpec.Role.WORKER)
                        .map(machine -> machine.getStatus().kubernetesVersion()))
                .containsExactlyInAnyOrder("1.33.4", "1.30.0");
        assertThat(sim.cluster.nodes.all()).allMatch(node -> Names.annotation(node, Names.NODE_ACCOUNT) != null);
        assertThat(fixture.edit("kubernetesVersion: 1.34.3")
                        .await("VersionRefused")
                        .message())
                .contains("runs 1.30.0");
    }

    @Test
    void thePoolOfTheOperatorsNodeTakesThatLastThoughItNamesTheCluster() {
        given(ONE);
        fixture.withWorkers("").until(() -> sim.machines.all().size() == 3).settle();
        sim.operatorNode = fixture.machines(MachineSpec.Role.WORKER)
                .map(Names::of)
                .findFirst()
                .orElseThrow();
        sim.restart();
        sim.sets.edit("workers", "spec: {replicas: 1}");
        fixture.until(() -> fixture.machines(MachineSpec.Role.WORKER).count() == 1);
        String first = sim.operatorNode;
        assertThat(fixture.machines(MachineSpec.Role.WORKER).map(Names::of)).containsExactly(first);

        // Whichever end the pool prefers to remove, one of the two rounds goes against it.
        sim.sets.edit("workers", "spec: {replicas: 2}");
        fixture.until(() -> sim.machines.all().size() == 3).settle();
        sim.operatorNode = fixture.machines(MachineSpec.Role.WORKER)
                .map(Names::of)
                .filter(name -> !name.equals(first))
                .findFirst()
                .orElseThrow();
        sim.restart();
        sim.sets.edit("workers", "spec: {replicas: 1}");
        fixture.until(() -> fixture.machines(MachineSpec.Role.WORKER).count() == 1);
        assertThat(fixture.machines(MachineSpec.Role.WORKER).map(Names::of)).containsExactly(sim.operatorNode);
    }

    @Test
    void aFullEtcdGetsRoomWithoutAWriteAndEvenWithAMemberDown() {
        given("controlPlane: {replicas: 3}, etcd: {quota: 1Gi}");
        MemoryEtcd.Group etcd = sim.etcd.servers.groups.get(0);
        FullHomeEtcd rescue = new FullHomeEtcd(sim.etcd.context);
        sim.etcd.servers.log.clear();
        rescue.check();
        assertThat(sim.etcd.servers.log).isEmpty();

        etcd.revision = 1000;
        etcd.servers.forEach(server -> server.bytes = server.bytesInUse = 1L << 30);
        etcd.alarms.add(new Alarm(etcd.servers.get(1).id, Alarm.Kind.NOSPACE));
        fixture.kill(etcd.servers.get(0).name());
        int writes = sim.effects.log.size();
        rescue.check();
        rescue.check();
        assertThat(etcd.isFull()).as("all of the data is live").isTrue();
        assertThat(sim.etcd.servers.log)
                .filteredOn(call -> call.startsWith("defragment"))
                .hasSize(2);

        // Somebody deletes objects.
        etcd.revision += 10;
        etcd.servers.forEach(server -> server.historyBytes = 900L << 20);
        rescue.check();

        assertThat(etcd.isFull()).isFalse();
        assertThat(sim.effects.log.subList(writes, sim.effects.log.size()))
                .noneMatch(effect -> effect.contains("patch"));
    }

    private void pool(String name, String template) {
        sim.sets.create(Yaml.read(MachineSet.class, """
                metadata: {name: %s, namespace: default, finalizers: [slipway.dev/machine-set]}
                spec: {replicas: 1, template: {spec: {nodeClassName: general, %s}}}
                """.formatted(name, template)));
    }
}
