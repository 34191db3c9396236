package dev.slipway.lab.e2e.laptop;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.api.MachineSet;
import dev.slipway.lab.admin.InstanceDetail;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.Lab;
import dev.slipway.lab.e2e.support.TestCluster;
import dev.slipway.lab.e2e.support.TestSet;
import dev.slipway.lab.e2e.support.Waits;
import dev.slipway.lab.e2e.support.Yaml;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What {@code slipway create} does when something is wrong or missing. */
class CreateIT extends EndToEnd {
    @Test
    void launchesNothingAfterAFailedCheckOrBesideInstancesThatItDoesNotKnow() {
        Laptop laptop = Laptop.direct(lab);
        Manifests manifests = Manifests.aws(lab).nodeClass("aws: {image: {id: ami-0ffffffffffffffff}}");
        SelfManagedCluster cluster = new SelfManagedCluster(lab, laptop, manifests);

        assertThat(failure(cluster.startCreate())).contains("FAILED", "ami-0ffffffffffffffff", "nothing was launched");
        assertThat(cluster.everLaunched()).isEmpty();
        assertThat(laptop.home().resolve(".local/state/slipway")).isEmptyDirectory();

        edit(laptop, cluster, manifests.nodeClass("aws: {image: {id: %s}}".formatted(Lab.DEAD_IMAGE)));
        LaptopCommand first = cluster.startCreate().awaitOutput("\\[2/7]");
        Waits.eventually(() -> assertThat(cluster.instances()).hasSize(1));
        first.terminate();
        assertThat(failure(first)).contains("Interrupted", "slipway destroy " + cluster.name());

        assertThat(failure(cluster.startCreate("--state-dir", "elsewhere")))
                .contains(
                        "has instances that were not launched from",
                        cluster.instances().get(0).machine());
        assertThat(failure(cluster.startCreate("--installation", "other")))
                .contains("a command is unfinished", "--installation " + cluster.name());
        laptop.write("renamed/all.yaml", manifests.text().replace(cluster.name(), cluster.name() + "-2"));
        assertThat(failure(laptop.start("create", "-f", "renamed", "--kubeconfig-out", "renamed.kubeconfig")))
                .contains("which has this cluster's endpoint");
        assertThat(cluster.everLaunched()).hasSize(1);
    }

    @Test
    @Tag("long")
    void saysWhatIsWrongAndTakesUpEachCorrection() throws IOException {
        Laptop laptop = Laptop.direct(lab);
        Manifests manifests = Manifests.aws(lab)
                .nodeClass("scripts: {beforeJoin: 'echo no disk here >&2; exit 3'}")
                .cluster("controlPlane: {template: {spec: {joinTimeout: 3m}}}")
                .workers(1);
        SelfManagedCluster cluster = new SelfManagedCluster(lab, laptop, manifests);

        assertThat(failure(cluster.startCreate()))
                .contains("no disk here", "run the same command again", "slipway destroy");

        edit(laptop, cluster, manifests.nodeClass("scripts: {beforeJoin: 'true'}"));
        assertThat(failure(cluster.startCreate("--image", "registry.lab/slipway:missing")))
                .contains("registry.lab/slipway:missing", "correct --image");
        List<String> before =
                cluster.instances().stream().map(InstanceDetail::id).toList();
        assertThat(cluster.get()).as("the Cluster, before its operator works").isNull();

        laptop.write(
                cluster.directory() + "/manifests.yaml",
                manifests.text().replaceAll("(METADATA_SERVICE_ENDPOINT\":\"[^\"]*)", "$1/wrong"));
        assertThat(failure(cluster.startCreate())).contains("with its own credentials", "NodeClass ");
        assertThat(cluster.get())
                .as("the Cluster, before its operator has credentials")
                .isNull();

        edit(
                laptop,
                cluster,
                manifests.add("{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {port: 80}}"));
        assertThat(failure(cluster.startCreate())).contains("spec.port", "--kubeconfig");
        assertThat(laptop.filesWithKeys()).containsExactly(cluster.kubeconfig());

        laptop.write(
                cluster.directory() + "/manifests.yaml",
                manifests.text().replace("{\"port\":80}", "{\"ports\":[{\"port\":80}]}"));
        cluster.create();

        cluster.awaitReady();
        assertThat(cluster.instances()).map(InstanceDetail::id).hasSize(2).containsAll(before);
        assertThat(Files.getPosixFilePermissions(laptop.home().resolve(cluster.kubeconfig())))
                .isEqualTo(PosixFilePermissions.fromString("rw-------"));
        assertThatTheFilesChangeNothing(laptop, cluster);
    }

    @Test
    @Tag("long")
    void finishesWithNoPodNetworkAndNoCloudControllerAndKeepsItsWorker() {
        Laptop laptop = Laptop.direct(lab);
        Manifests manifests = Manifests.aws(lab)
                .withoutCni()
                .nodeClass("{kubelet: {cloudProvider: External}, tags: {kubernetes.io/cluster/home: owned}}")
                .workers(1);
        ObjectNode elsewhere = Yaml.sample("self-managed/workers-class.yaml");
        elsewhere.withObject("/metadata").put("namespace", "team");
        manifests.add(elsewhere.toString()).add("""
                apiVersion: slipway.dev/v1alpha1
                kind: MachineSet
                metadata: {name: idle, namespace: team}
                spec: {replicas: 0, template: {spec: {nodeClassName: workers}}}
                """);
        SelfManagedCluster cluster = new SelfManagedCluster(lab, laptop, manifests);

        assertThat(cluster.create())
                .contains(
                        "Left to do",
                        "install a network add-on",
                        "install the cloud controller manager",
                        "the kubeconfig expires at")
                .contains("no clusterName is set in MachineSet idle", "MachineSet idle: 0 of 0 machines are ready");
        assertThatTheFilesChangeNothing(laptop, cluster);

        laptop.write("renamed/all.yaml", manifests.text().replace(cluster.name(), cluster.name() + "-2"));
        assertThat(failure(laptop.start("create", "-f", "renamed", "--kubeconfig-out", "renamed.kubeconfig")))
                .contains("another cluster, or some other server, answers at");

        var pool = cluster.client().resources(MachineSet.class).withName(cluster.name() + "-workers");
        pool.patch(PatchContext.of(PatchType.JSON_MERGE), """
                {"spec": {"template": {"spec": {"joinTimeout": "1s"}}, "repair": {"unhealthyFor": "1s"}}}""");
        TestCluster.eventually(() -> TestSet.assertReason(pool.get(), "NoPodNetwork"));
        assertThat(cluster.everLaunched()).hasSize(2).allMatch(instance -> instance.reboots() == 0);
    }

    private static void assertThatTheFilesChangeNothing(Laptop laptop, SelfManagedCluster cluster) {
        String flags = "--kubeconfig " + cluster.kubeconfig() + " -f " + cluster.directory();
        // kubectl says "configured" of any Secret that has stringData, so the server is asked too.
        assertThat(laptop.shell("kubectl diff " + flags)).isEmpty();
        assertThat(laptop.shell("kubectl apply " + flags).lines())
                .filteredOn(line -> !line.startsWith("secret/"))
                .isNotEmpty()
                .allMatch(line -> line.endsWith(" unchanged"));
        assertThat(laptop.shell("slipway plan " + flags)).contains("No machine would change");
        assertThat(cluster.create()).contains("has been created already");
    }

    private static void edit(Laptop laptop, SelfManagedCluster cluster, Manifests manifests) {
        laptop.write(cluster.directory() + "/manifests.yaml", manifests.text());
    }

    private static String failure(LaptopCommand command) {
        assertThat(command.awaitExit()).as(command::output).isNotZero();
        return command.output();
    }
}
