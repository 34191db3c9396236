package dev.slipway.machine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.Cluster;
import dev.slipway.api.MachinePhase;
import dev.slipway.api.MachineSet;
import dev.slipway.api.Names;
import dev.slipway.api.Verdict;
import dev.slipway.cloud.Instance;
import dev.slipway.sim.Claimants;
import dev.slipway.sim.MemoryCloud;
import dev.slipway.sim.MemoryCluster;
import dev.slipway.sim.Remotes;
import dev.slipway.sim.World;
import dev.slipway.sim.Yaml;
import dev.slipway.target.Kubeconfig;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Secret;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Workers whose {@code clusterName} is {@code edge}. */
class OtherClusterTest {
    private static final String SERVER = "https://edge.example:6443";
    private static final String SET = """
            metadata: {name: w, namespace: default}
            spec: {replicas: 3, template: {spec: {nodeClassName: general, clusterName: edge}}}
            """;

    private final World world = new World();
    private final MemoryCluster edge = world.remotes.at(SERVER);

    @Test
    void aWorkerJoinsAndLeavesThereWhileItsHandoffStaysHome() {
        world.cluster.secrets.create(
                Yaml.read(Secret.class, "metadata: {name: login, namespace: default}\ndata: {password: YQ==}"));
        world.classes.edit(
                "general",
                "spec: {files: [{path: /etc/password, contentFrom: {secretKeyRef: {name: login, key: password}}}]}");
        edge.version = "1.33.5";
        existing("join: {server: 'https://inside.example', clusterDNS: [10.1.0.10]}");
        world.invariant = () -> {
            assertThat(world.cluster.requests.all()).isEmpty();
            assertThat(edge.secrets.all()).isEmpty();
        };
        ready("m");

        MemoryCloud.Vm vm = world.cloud.vms.get(0);
        assertThat(Claimants.userData(vm)).contains("HANDOFF_SERVER=" + world.cluster.server);
        assertThat(world.claimants.received(vm).get("/etc/kubernetes/bootstrap-kubelet.conf"))
                .contains("https://inside.example");
        assertThat(world.claimants.received(vm).get("/etc/slipway/kubelet-config.json"))
                .contains("10.1.0.10");
        assertThat(world.machines.get("m").getStatus().kubernetesVersion()).isEqualTo("1.33.5");
        assertThat(world.clusters.get("edge").getStatus().kubernetesVersion()).isEqualTo("1.33.5");
        assertThat(edge.nodes.get("m").getSpec().getTaints()).isEmpty();
        assertThat(world.cluster.nodes.all()).isEmpty();
        assertThat(edge.tokens).isEmpty();

        pod();
        world.machines.delete("m");
        world.runUntil(() -> world.machines.all().isEmpty());
        assertThat(edge.pods.all()).isEmpty();
        assertThat(edge.nodes.all()).isEmpty();
    }

    @Test
    void aNodeOfTheSameNameInAnotherClusterIsNoRival() {
        world.cluster.nodes.create(Yaml.read(Node.class, "metadata: {name: m}\nspec: {}"));
        existing("");
        ready("m");
    }

    @Test
    void saysWhatIsMissingOrRefusedUntilItIsMended() {
        world.machines.create(Yaml.machine("m", "clusterName: edge"));
        assertStalls("ClusterNotFound", "Cluster default/edge does not exist");
        cluster("kubeconfigSecretName: edge-kubeconfig");
        assertStalls("ClusterNotFound", "Secret edge-kubeconfig does not exist");
        world.cluster.secrets.create(Remotes.secret("edge-kubeconfig", SERVER, "tokenFile: /var/run/token"));
        assertStalls("KubeconfigRefused", "user.tokenFile: would have the operator read a file");
        assertThat(clusterVerdict()).isEqualTo(world.verdict("m"));
        assertThat(world.remotes.opened).isEmpty();

        useToken("one");
        world.runUntil("m", MachinePhase.READY);
        assertThat(clusterVerdict().state()).isEqualTo(Verdict.State.READY);
    }

    @Test
    void neitherANewSecretNorARestartWritesAnythingAndTheConnectionEndsWithItsCluster() {
        existing("");
        settledSet();

        useToken("two");
        world.run(Duration.ofSeconds(10));
        assertThat(world.remotes.opened).extracting(Kubeconfig::token).containsExactly("one", "two");
        assertThat(world.remotes.openNow).isOne();
        world.remotes.openNow = 0;
        world.restart();
        world.run(Duration.ofMinutes(2));
        assertThat(world.effects.log).isEmpty();

        releaseCluster();
        world.run(Duration.ofSeconds(5));
        assertThat(world.remotes.openNow).isZero();
        assertThat(world.cloud.running()).hasSize(3);
    }

    @Test
    void anUnreachableClustersPoolIsLeftAloneAndItsStragglerGetsItsFullTime() {
        existing("");
        settledSet();
        String straggler = world.machines.all().get(0).getMetadata().getName();
        world.kubelets.report(edge, straggler, "False");
        world.run(Duration.ofMinutes(4));

        loseContact();
        String unseen = world.machines.all().get(1).getMetadata().getName();
        world.kubelets.report(edge, unseen, "Unknown");
        world.classes.edit("general", "spec: {instanceTypes: [m6i.large]}");
        world.machines.create(Yaml.machine("at-home", ""));
        world.run(Duration.ofMinutes(15));

        assertThat(world.verdict("at-home").state()).isEqualTo(Verdict.State.READY);
        assertThat(world.cloud.vms).hasSize(4);
        assertThat(world.machines.get(unseen).getStatus().phase()).isEqualTo(MachinePhase.READY);
        assertThat(world.verdict(unseen).message()).startsWith("waiting for Cluster edge at " + SERVER);
        assertThat(setVerdict().reason()).isEqualTo("ClusterUnreachable");

        world.classes.edit("general", "spec: {instanceTypes: [m7i.large, m6i.large]}");
        world.kubelets.report(edge, unseen, "True");
        edge.reachable = true;
        world.run(Duration.ofMinutes(4));
        assertThat(world.cloud.vms).hasSize(4);
        assertThat(world.effects.log).doesNotContain("delete Machine");
        world.runUntil(() -> world.machines.find(straggler).isEmpty());
    }

    @Test
    void aBootingWorkerOutlastsAnOutageThatItsTokenWouldNot() {
        existing("");
        world.kubelets.boots = vm -> false;
        world.machines.create(Yaml.machine("m", "clusterName: edge, joinTimeout: 2m"));
        world.runUntil("m", MachinePhase.BOOTING);
        loseContact();
        world.machines.create(Yaml.machine("later", "clusterName: edge"));
        world.run(Duration.ofMinutes(15));
        assertThat(world.machines.get("m").getStatus().phase()).isEqualTo(MachinePhase.BOOTING);
        assertThat(world.verdict("later").reason()).isEqualTo("ClusterUnreachable");
        assertThat(world.cloud.vms).hasSize(1);

        edge.reachable = true;
        world.kubelets.boots = vm -> vm.machine().equals("m");
        world.runUntil("m", MachinePhase.READY);
    }

    @Test
    void aWorkerThatNeverJoinsStillFails() {
        existing("");
        world.kubelets.boots = vm -> false;
        world.machines.create(Yaml.machine("m", "clusterName: edge, joinTimeout: 2m"));
        world.run(Duration.ofMinutes(3));

        assertThat(world.verdict("m").reason()).isEqualTo("JoinTimeout");
        assertThat(edge.tokens).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"network", "secret", "kubeconfig", "cluster"})
    void losingAccessEndsNoDrainUntilTheUserSetsADeadline(String lost) {
        deleteWithAGuardedPod("");
        switch (lost) {
            case "network" -> edge.reachable = false;
            case "secret" -> world.cluster.secrets.delete("edge-kubeconfig");
            case "kubeconfig" -> useToken("one, tokenFile: /token");
            default -> releaseCluster();
        }

        world.run(Duration.ofMinutes(30));
        assertThat(world.cloud.running()).hasSize(1);
        assertThat(world.verdict("m").state()).isEqualTo(Verdict.State.STALLED);
        assertThat(world.verdict("m").reason()).isEqualTo("WaitingForCluster");
        assertThat(world.verdict("m").message()).contains("spec.deletion.drainTimeout", Names.ORPHAN);

        world.machines.edit("m", "spec: {deletion: {drainTimeout: 10m}}");
        assertTerminatedUndrained();
    }

    @Test
    void theUsersUnreachableTimeoutCoversASilentClusterButNotARefusedKubeconfig() {
        deleteWithAGuardedPod("deletion: {unreachableTimeout: 20s}");
        useToken("one, tokenFile: /token");
        world.run(Duration.ofMinutes(10));
        assertThat(world.cloud.running()).hasSize(1);

        edge.reachable = false;
        useToken("two");
        assertTerminatedUndrained();
        assertThat(edge.nodes.all()).hasSize(1);

        edge.reachable = true;
        world.runUntil(() -> edge.nodes.all().isEmpty());
    }

    @Test
    void aDeadInstanceAndOneThatNeverJoinedDoNotWaitForALostClusterForEver() {
        existing("");
        ready("m");
        world.kubelets.boots = vm -> false;
        world.machines.create(Yaml.machine("unjoined", "clusterName: edge"));
        world.runUntil("unjoined", MachinePhase.BOOTING);
        loseContact();
        world.cloud.vms.get(0).state = Instance.State.STOPPED;
        List.of("m", "unjoined").forEach(world.machines::delete);
        world.run(Duration.ofMinutes(6));

        assertThat(world.machines.all()).isEmpty();
        assertThat(world.cloud.running()).isEmpty();
    }

    @Test
    void aRebootWaitsForTheClusterSoThatItCanDrain() {
        existing("");
        ready("m");
        loseContact();
        world.machines.edit("m", "metadata: {annotations: {slipway.dev/reboot: once}}");
        world.run(Duration.ofMinutes(10));
        assertThat(world.cloud.vms.get(0).reboots).isZero();

        edge.reachable = true;
        world.runUntil(() -> world.cloud.vms.get(0).reboots == 1);
    }

    @Test
    void ofTheNodesThatARestoreBringsBackOnlyThoseOfDeadInstancesAreRemoved() {
        existing("");
        List.of("dead", "orphaned", "kept").forEach(this::ready);
        Node dead = edge.nodes.get("dead");
        world.machines.edit("orphaned", "metadata: {annotations: {%s: 'true'}}".formatted(Names.ORPHAN));
        world.machines.delete("orphaned");
        world.machines.delete("dead");
        world.runUntil(() -> world.machines.all().size() == 1);

        loseContact();
        edge.nodes.create(dead);
        edge.nodes.create(like(dead, "of-another-account", Names.NODE_ACCOUNT, "aws/222222222222/eu-west-1"));
        edge.nodes.create(like(dead, "of-another-namespace", Names.NODE_MACHINE_NAMESPACE, "team"));
        edge.nodes.create(
                Yaml.read(Node.class, "metadata: {name: foreign}\nspec: {providerID: 'aws:///eu-west-1a/i-404'}"));
        edge.reachable = true;
        world.run(Duration.ofMinutes(8));

        assertThat(edge.nodes.all())
                .extracting(node -> node.getMetadata().getName())
                .containsExactlyInAnyOrder("orphaned", "kept", "of-another-account", "of-another-namespace", "foreign");
    }

    @Test
    void aBuiltClustersWorkersFollowItsOldestApiServer() {
        cluster(
                "kubernetesVersion: 1.34.3, controlPlane: {endpoint: {host: edge.example}}, network: {serviceCIDRs: [10.8.0.0/16], dnsDomain: edge.local}");
        // The test stands in for the Cluster's controller.
        world.clusters.edit("edge", "metadata: {annotations: {slipway.dev/paused: 'true'}}");
        world.machines.create(Yaml.machine("m", "clusterName: edge"));
        world.machines.create(Yaml.machine("newer", "clusterName: edge, kubernetesVersion: 1.34.3"));
        world.run(Duration.ofSeconds(10));
        assertThat(world.verdict("m").message()).startsWith("waiting for the control plane of Cluster edge");
        useToken("one");
        world.run(Duration.ofSeconds(10));
        assertThat(world.verdict("m").reason()).isEqualTo("WaitingForControlPlane");

        world.clusters.edit("edge", "status: {kubernetesVersion: 1.33.5}");
        world.runUntil("m", MachinePhase.READY);
        assertThat(Claimants.userData(world.cloud.vms.get(0))).contains("1.33.5", SERVER, "10.8.0.10", "edge.local");
        assertThat(world.verdict("newer").reason()).isEqualTo("WaitingForControlPlane");

        world.clusters.edit("edge", "status: {kubernetesVersion: 1.34.3}");
        world.runUntil("newer", MachinePhase.READY);
    }

    @Test
    void aCrashAtAnyMomentOfAJoinLeavesOneInstanceAndNoToken() {
        int moment = 0;
        for (boolean crashed = true; crashed; moment++) {
            OtherClusterTest faulty = new OtherClusterTest();
            faulty.existing("");
            faulty.world.effects.crashAt(moment);
            faulty.ready("m");

            assertThat(faulty.world.cloud.vms).as("moment %d", moment).hasSize(1);
            assertThat(faulty.edge.tokens).as("moment %d", moment).isEmpty();
            crashed = !faulty.world.effects.crashIsPending();
        }
        assertThat(moment).isGreaterThan(20);
    }

    private void deleteWithAGuardedPod(String moreSpec) {
        existing("");
        world.machines.create(Yaml.machine("m", "clusterName: edge, " + moreSpec));
        world.runUntil("m", MachinePhase.READY);
        pod();
        edge.evictionRefusal = "a budget";
        world.machines.delete("m");
        world.run(Duration.ofMinutes(1));
    }

    private void assertTerminatedUndrained() {
        world.run(Duration.ofMinutes(1));
        assertThat(world.machines.all()).isEmpty();
        assertThat(world.cloud.running()).isEmpty();
        assertThat(world.warnings).anyMatch(warning -> warning.startsWith("ForcedTermination: it was not drained"));
    }

    private void existing(String moreSpec) {
        useToken("one");
        cluster("kubeconfigSecretName: edge-kubeconfig, " + moreSpec);
    }

    private void cluster(String spec) {
        world.clusters.create(
                Yaml.read(Cluster.class, "metadata: {name: edge, namespace: default}\nspec: {%s}".formatted(spec)));
    }

    /** Without the annotation, its workers would be protected or deleted first. */
    private void releaseCluster() {
        world.clusters.edit("edge", "metadata: {annotations: {%s: 'true'}}".formatted(Names.ORPHAN));
        world.clusters.delete("edge");
        world.runUntil(() -> world.clusters.all().isEmpty());
    }

    private void useToken(String token) {
        world.cluster.secrets.find("edge-kubeconfig").ifPresent(old -> world.cluster.secrets.delete("edge-kubeconfig"));
        world.cluster.secrets.create(Remotes.secret("edge-kubeconfig", SERVER, "token: " + token));
    }

    private void ready(String name) {
        world.machines.create(Yaml.machine(name, "clusterName: edge"));
        world.runUntil(name, MachinePhase.READY);
    }

    private void settledSet() {
        world.sets.create(Yaml.read(MachineSet.class, SET));
        world.run(Duration.ofMinutes(2));
        assertThat(setVerdict().reason()).isEqualTo("MachinesReady");
        world.effects.log.clear();
    }

    private void loseContact() {
        edge.reachable = false;
        world.runUntil(() -> clusterVerdict().reason().equals("ClusterUnreachable"));
    }

    private void pod() {
        edge.pods.create(Yaml.read(Pod.class, "metadata: {name: web, namespace: default}\nspec: {nodeName: m}"));
    }

    private void assertStalls(String reason, String words) {
        world.run(Duration.ofSeconds(10));
        assertThat(world.verdict("m").state()).isEqualTo(Verdict.State.STALLED);
        assertThat(world.verdict("m").reason()).isEqualTo(reason);
        assertThat(world.verdict("m").message()).contains(words);
        assertThat(world.cloud.sent).isEmpty();
    }

    private Verdict clusterVerdict() {
        return Verdict.of(world.clusters.get("edge").getStatus().conditions()).orElseThrow();
    }

    private Verdict setVerdict() {
        return Verdict.of(world.sets.get("w").getStatus().conditions()).orElseThrow();
    }

    private static Node like(Node node, String name, String annotation, String value) {
        return new NodeBuilder(node)
                .editMetadata()
                .withName(name)
                .addToAnnotations(annotation, value)
                .endMetadata()
                .build();
    }
}
