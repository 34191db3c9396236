package dev.slipway.lab.e2e.laptop;

import static dev.slipway.lab.e2e.support.TestCluster.eventually;
import static dev.slipway.lab.e2e.support.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.Cluster;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdMember;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSet;
import dev.slipway.api.MachineSpec;
import dev.slipway.api.Names;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.Runbook;
import dev.slipway.lab.e2e.support.TestCluster;
import dev.slipway.lab.fault.Fault;
import dev.slipway.lab.fault.FaultKind;
import dev.slipway.lab.fault.FaultStatus;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** Follows docs/runbooks/lost-management-cluster.md. The lab's API server, emptied of the cluster, stands for a new one. */
@Tag("long")
@Isolated
class LostManagementClusterIT extends EndToEnd {
    @Test
    void theObjectsComeBackAndNoMachineIsReplacedNotEvenAWorkerThatIsNewerThanTheirBackup() {
        TestCluster cluster = new TestCluster(lab);
        BackupKey key = BackupKey.forCluster(cluster.name());
        Laptop laptop = key.giveTo(Laptop.direct(lab));
        cluster.create("controlPlane: {replicas: 1}\n" + key.settings())
                .withWorkers("")
                .awaitReady(List.of());
        key.awaitObjects(laptop, cluster.machines());
        LaptopCommand restore =
                laptop.start("recover", key.location(), "--identity", "key.txt", "--kubeconfig-out", "out");
        assertThat(restore.awaitExit()).isEqualTo(1);
        assertThat(restore.output()).contains("another cluster manages");

        FaultStatus denied = lab.inject(Fault.of(FaultKind.ERROR)
                .onAction("PutObject")
                .withCode("AccessDenied")
                .withStatus(403));
        String dead = cluster.names(MachineSpec.Role.WORKER).get(0);
        lab.cloud().kill(dead);
        awaitReadyWithout(cluster, dead);
        List<String> machines = cluster.machines().stream().map(Names::of).toList();
        lab.operator().kill();
        lab.cloud().clear(denied);
        forget(cluster.name());
        lab.operator().start();

        String commands = new Runbook(
                        "runbooks/lost-management-cluster.md",
                        laptop.home(),
                        Map.of("CLUSTER", cluster.name(), "BACKUPS", key.location(), "NEW", laptop.labKubeconfig()))
                .commands("Recover the objects");
        assertThat(laptop.startShell(commands).type(cluster.name()).awaitSuccess())
                .contains("is newer than the objects", "The new management cluster manages")
                .doesNotContain("differs");

        awaitReadyWithout(cluster, dead);
        throughout(
                Duration.ofSeconds(15), () -> assertThat(cluster.everLaunched()).hasSize(1 + 2 + 1));
        assertThat(cluster.machines()).map(Names::of).containsExactlyInAnyOrderElementsOf(machines);
        assertThat(laptop.filesWithKeys()).containsExactly("key.txt");
        key.awaitObjects(laptop, cluster.machines());
        assertThat(laptop.shell(commands)).contains("Nothing was changed");
    }

    private static void awaitReadyWithout(TestCluster cluster, String worker) {
        eventually(() ->
                assertThat(cluster.names(MachineSpec.Role.WORKER)).hasSize(2).doesNotContain(worker));
        cluster.awaitReady(List.of());
    }

    /** Takes away every object that has the cluster's name in its own, with no operator to notice. */
    private void forget(String cluster) {
        List<Class<? extends HasMetadata>> kinds = List.of(
                Machine.class, MachineSet.class, EtcdMember.class, EtcdCluster.class, Cluster.class, Secret.class);
        eventually(() -> {
            List<HasMetadata> left = new ArrayList<>();
            kinds.forEach(kind -> left.addAll(lab.kube().resources(kind).list().getItems()));
            left.removeIf(object -> !Names.of(object).contains(cluster));
            for (HasMetadata object : left) {
                lab.patch(object, "metadata: {finalizers: null}");
                lab.kube().resource(object).delete();
            }
            assertThat(left).isEmpty();
        });
    }
}
