package dev.slipway.lab.e2e.laptop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.Key;
import dev.slipway.cli.move.ApiObjects;
import dev.slipway.cli.move.Holds;
import dev.slipway.cluster.objects.ObjectSet;
import dev.slipway.kube.hold.HoldLease;
import dev.slipway.lab.e2e.hosts.ServerState;
import dev.slipway.lab.e2e.hosts.TestServer;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.TestCluster;
import dev.slipway.lab.fault.Fault;
import dev.slipway.lab.fault.FaultKind;
import dev.slipway.lab.fault.FaultStatus;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Tag("long")
@Execution(ExecutionMode.SAME_THREAD)
class DestroyIT extends EndToEnd {
    @Test
    void aRunningClusterIsRefusedUntilItMayGoAndThenGoesThoughTheCommandIsKilled() {
        Laptop laptop = Laptop.direct(lab);
        var cluster = new SelfManagedCluster(lab, laptop, Manifests.aws(lab).workers(1));
        cluster.create();
        String name = cluster.name();
        laptop.write("more.yaml", """
                ---
                {apiVersion: slipway.dev/v1alpha1, kind: Machine, metadata: {name: %s-lone, annotations: {pre-drain.hook.slipway.dev/x: y1}},
                 spec: {nodeClassName: workers}}
                ---
                {apiVersion: slipway.dev/v1alpha1, kind: Cluster, metadata: {name: other}, spec: {kubeconfigSecretName: other, deletionProtection: false}}
                ---
                {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: LoadBalancer, ports: [{port: 80}]}}
                ---
                {apiVersion: v1, kind: PersistentVolume, metadata: {name: data},
                 spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], csi: {driver: ebs.csi.aws.com, volumeHandle: vol-1}}}
                """.formatted(name));
        String kubectl = "kubectl --kubeconfig " + cluster.kubeconfig();
        laptop.shell(kubectl + " apply -f more.yaml");

        assertRefused(cluster.startDestroy(laptop), "spec.deletionProtection", "it manages Cluster default/other");
        laptop.shell(kubectl + " delete clusters.slipway.dev other");
        cluster.patch("spec: {deletionProtection: false}");
        TestCluster.eventually(() -> assertThat(cluster.instances()).hasSize(3));
        laptop.write(
                "objects.json",
                ObjectSet.ofCluster(new ApiObjects(cluster.client()), new Key("default", name), true)
                        .toJson());
        assertRefused(laptop.start("destroy", "-f", "objects.json", "--confirm", name), "its API server answers");
        laptop.shell("rm objects.json");
        assertRefused(
                cluster.startDestroy(laptop).type("yes"),
                name + "-lone",
                "Service default/web",
                "vol-1",
                "nothing was changed");
        assertThat(new Holds(cluster.client(), "default").current()).isEmpty();
        assertThat(cluster.instances()).hasSize(3);

        FaultStatus denied = lab.inject(Fault.of(FaultKind.ERROR)
                .onAction("TerminateInstances")
                .onMachine(name + "-*")
                .withCode("UnauthorizedOperation"));
        assertRefused(cluster.startDestroy(laptop, "--confirm", name), "UnauthorizedOperation", "not gone yet");
        lab.cloud().clear(denied);
        laptop.shell(HoldLease.howToRelease("default").replace("kubectl", kubectl));
        cluster.patch("spec: {deletionProtection: true}");
        assertRefused(laptop.start("destroy", name, "--confirm", name), "its API server answers");
        assertRefused(cluster.startDestroy(laptop, "--confirm", name), "spec.deletionProtection");
        cluster.patch("spec: {deletionProtection: false}");

        // What kubectl caches of the API's description would count as a key.
        laptop.shell("rm -r .kube/cache");
        FaultStatus slow = lab.inject(Fault.of(FaultKind.IGNORE_TERMINATE).onMachine(name + "-lone"));
        LaptopCommand first = cluster.startDestroy(laptop).type(name);
        TestCluster.eventually(() -> assertThat(cluster.instances()).hasSize(1));
        first.kill();
        assertThat(laptop.filesWithKeys()).containsExactly(cluster.kubeconfig());
        lab.cloud().clear(slow);
        cluster.startDestroy(laptop, "--confirm", name).awaitSuccess();

        cluster.assertNothingLeft();
        assertThat(cluster.everLaunched()).hasSize(3);
        assertThat(laptop.home().resolve(".local/state/slipway")).isEmptyDirectory();
    }

    @Test
    void aCreateThatWasKilledIsRemovedWithOnlyItsName() {
        Laptop laptop = Laptop.direct(lab);
        var cluster = new SelfManagedCluster(lab, laptop, Manifests.aws(lab));
        LaptopCommand create = cluster.startCreate();
        TestCluster.eventually(() -> assertThat(cluster.instances()).hasSize(1));
        create.kill();

        laptop.start("destroy", "-f", cluster.directory()).type(cluster.name()).awaitSuccess();

        cluster.assertNothingLeft();
        assertThat(cluster.everLaunched()).hasSize(1);
        assertThat(laptop.filesWithKeys()).isEmpty();
    }

    @Test
    void aDeadClusterOnHostsIsRemovedWithItsManifestsOnceItsLostServerIsGivenUp() {
        TestServer first = new TestServer(lab);
        TestServer second = new TestServer(lab);
        Laptop laptop = Laptop.direct(lab);
        Manifests manifests =
                Manifests.hosts(lab, List.of(first, second)).workers(1).cluster("deletionProtection: false");
        Map<TestServer, ServerState> before = Map.of(first, new ServerState(first), second, new ServerState(second));
        var cluster = new SelfManagedCluster(lab, laptop, manifests);
        cluster.create();
        boolean isFirst = !first.run("pgrep -x etcd || true").isBlank();
        TestServer lost = isFirst ? first : second;
        lost.powerOff();

        assertRefused(
                laptop.start("destroy", "-f", cluster.directory(), "--confirm", cluster.name()),
                "add --give-up " + lost.name());
        laptop.run("destroy", "-f", cluster.directory(), "--confirm", cluster.name(), "--give-up", lost.name());

        before.get(isFirst ? second : first).assertRestored();
    }

    private static void assertRefused(LaptopCommand command, String... words) {
        assertThat(command.awaitExit()).as(command.output()).isOne();
        assertThat(command.output()).contains(words);
    }
}
