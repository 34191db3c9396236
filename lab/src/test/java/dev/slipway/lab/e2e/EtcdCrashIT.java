package dev.slipway.lab.e2e;

import static dev.slipway.lab.e2e.support.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.EtcdCluster;
import dev.slipway.api.Names;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.EtcdWriter;
import dev.slipway.lab.e2e.support.TestEtcd;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** Changes real etcd while the operator is killed each time that it has stored a step. */
@Tag("long")
@Isolated
class EtcdCrashIT extends EndToEnd {
    private final Semaphore stored = new Semaphore(0);
    private int kills;

    /** Two clusters side by side, as the operator's restarts take most of the time. */
    @Test
    void scalesRollsToTheNextMinorReleaseAndReplacesALostLeader() {
        TestEtcd scaled = new TestEtcd(lab).create("replicas: 1");
        TestEtcd rolled = new TestEtcd(lab).create("version: 3.4.16");
        rolled.patch("metadata: {annotations: {slipway.dev/allow-etcd-version: 3.4.16}}");
        List<EtcdWriter> writers = List.of(scaled.write(), rolled.write());
        String[] old = rolled.awaitReady(3).machineNames();
        watch(scaled.awaitReady(1));
        watch(rolled);

        rolled.patch("spec: {version: 3.5.16}");
        for (int replicas : List.of(3, 5, 3)) {
            killAtEachStep(scaled.patch("spec: {replicas: %d}".formatted(replicas)), replicas);
        }
        String leader = scaled.awaitRoles().leader();
        lab.cloud().kill(leader);
        killAtEachStep(scaled, 3, leader);
        killAtEachStep(rolled, 3, old);

        assertThat(rolled.status().version()).isEqualTo("3.5.16");
        assertThat(kills).isGreaterThanOrEqualTo(8);
        int writes = writers.stream().mapToInt(EtcdWriter::assertNothingLost).sum();
        System.out.printf("%d kills, %d acknowledged writes, none lost%n", kills, writes);
    }

    private void watch(TestEtcd etcd) {
        var informer = lab.kube()
                .resources(EtcdCluster.class)
                .withName(etcd.name())
                .inform(new ResourceEventHandler<>() {
                    @Override
                    public void onUpdate(EtcdCluster before, EtcdCluster after) {
                        if (!Objects.equals(
                                Names.annotation(before, Names.ETCD_LEDGER),
                                Names.annotation(after, Names.ETCD_LEDGER))) {
                            stored.release();
                        }
                    }

                    @Override
                    public void onAdd(EtcdCluster cluster) {}

                    @Override
                    public void onDelete(EtcdCluster cluster, boolean unknown) {}
                });
        lab.afterwards(informer::close);
    }

    private void killAtEachStep(TestEtcd etcd, int voters, String... without) {
        eventually(Duration.ofMinutes(15), () -> {
            if (stored.tryAcquire(2, TimeUnit.SECONDS)) {
                lab.operator().kill();
                stored.drainPermits();
                kills++;
                lab.operator().start();
            }
            etcd.assertReady(voters, without);
        });
    }
}
