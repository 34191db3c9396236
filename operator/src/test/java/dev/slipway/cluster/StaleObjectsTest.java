package dev.slipway.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.EtcdCluster;
import dev.slipway.api.Machine;
import dev.slipway.kube.ReadOnlyStore;
import dev.slipway.kube.hold.Hold;
import dev.slipway.sim.MemoryCluster;
import dev.slipway.sim.Simulation;
import dev.slipway.sim.Yaml;
import dev.slipway.target.ReadOnlyNodes;
import dev.slipway.target.Target;
import io.fabric8.kubernetes.api.model.Node;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each test starts from a snapshot of a cluster that manages itself. */
class StaleObjectsTest {
    private static final String LINKED =
            "labels: {node-role.kubernetes.io/control-plane: ''}, annotations: {slipway.dev/machine: demo-0-new}";

    private final ClusterFixture fixture = ClusterFixture.ready("controlPlane: {replicas: 1}");
    private final Simulation sim = fixture.sim;
    private final String old = fixture.controlPlane().get(0);
    private final List<Node> nodes = new ArrayList<>();
    private List<Machine> machines = sim.machines.all();
    private List<EtcdCluster> etcd = sim.etcd.clusters.all();

    @BeforeEach
    void runInDemo() {
        sim.cluster.caPem = fixture.secret("demo-pki").get("ca.crt");
        nodes.add(Yaml.read(Node.class, """
                metadata:
                  name: %1$s
                  creationTimestamp: '%2$s'
                  labels: {node-role.kubernetes.io/control-plane: ''}
                  annotations: {slipway.dev/machine: %1$s}
                spec: {providerID: '%3$s'}
                status: {conditions: [{type: Ready, status: 'True', lastHeartbeatTime: '%2$s'}]}
                """.formatted(
                        old, sim.clock.instant(), machines.get(0).getSpec().providerID())));
    }

    @Test
    void anOperatorThatCameBackWithTheSnapshotIsHeldWhereverItRuns() {
        assertThat(hold(old)).isEmpty();
        register(LINKED, "");

        for (String node : new String[] {"new", "a-worker", null}) {
            assertThat(hold(node).orElseThrow().message()).contains("Node new", "default/demo", "slipway recover");
        }
        nodes.remove(0);
        assertThat(hold("new")).as("without the old Nodes").isPresent().isEqualTo(hold("new"));
    }

    @Test
    void itActsOnceTheObjectsAreReplaced() {
        register(LINKED, "");
        Machine present = Yaml.read(Machine.class, """
                metadata: {name: demo-0-new, namespace: default, annotations: {slipway.dev/parent: EtcdCluster/demo}}
                spec: {nodeClassName: general, role: ControlPlane, clusterName: demo, providerID: 'aws:///a/i-new'}
                """);
        machines = List.of(present);

        assertThat(hold("new")).isEmpty();
        assertThat(hold("a-worker")).isEmpty();
    }

    @Test
    void aNodeThatWasNeverLinkedCountsUnlessItHasAMachine() {
        register("", "taints: [{key: slipway.dev/unlinked, effect: NoSchedule}]");
        assertThat(hold("a-worker")).isPresent();

        machines = List.of(machines.get(0), Yaml.read(Machine.class, """
                metadata: {name: worker, namespace: default}
                spec: {nodeClassName: general, providerID: 'aws:///a/i-new'}
                """));
        assertThat(hold("a-worker")).isEmpty();
    }

    @Test
    void aMachineThatWasOrphanedOrRemovedByForceHoldsNothing() {
        machines = List.of();
        assertThat(hold(old)).isEmpty();
        assertThat(hold("a-worker")).isEmpty();

        etcd = List.of(sim.etcd.clusters.edit("demo", "metadata: {annotations: {slipway.dev/etcd: null}}"));
        assertThat(hold(old)).as("applied again, for adoption").isEmpty();
    }

    @Test
    void aLeftoverNodeHoldsNothingOnceAKnownOneHasReported() {
        register(LINKED, "");
        assertThat(hold(old)).isEmpty();

        nodes.get(0)
                .getStatus()
                .getConditions()
                .forEach(condition -> condition.setLastHeartbeatTime(
                        sim.clock.instant().plus(Duration.ofMinutes(2)).toString()));
        assertThat(hold("a-worker")).isEmpty();
    }

    @Test
    void anOperatorInAClusterThatAnotherManagesIsNotHeld() {
        sim.cluster.caPem = fixture.secret("demo-pki").get("front-proxy-ca.crt");
        nodes.clear();
        register(LINKED, "");

        assertThat(hold("new")).isEmpty();
    }

    private void register(String metadata, String spec) {
        nodes.add(
                Yaml.read(Node.class, """
                metadata: {name: new, uid: uid-new, creationTimestamp: '%s', %s}
                spec: {providerID: 'aws:///a/i-new', %s}
                """.formatted(sim.clock.instant().plus(Duration.ofMinutes(1)), metadata, spec)));
    }

    private Optional<Hold> hold(String operatorNode) {
        MemoryCluster api = sim.cluster;
        var home = new Target(api, new ReadOnlyNodes(nodes), api, api, api, Runnable::run);
        return new StaleObjects(
                        new ReadOnlyStore<>(etcd), new ReadOnlyStore<>(machines), home, api, operatorNode, sim.clock)
                .hold();
    }
}
