package dev.slipway.lab.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.EtcdCluster;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSpec;
import dev.slipway.lab.e2e.support.Dev;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.TestCluster;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** Makes a real cluster while the operator is killed each time that it has stored a step. */
@Tag("long")
@Isolated
class ClusterCrashIT extends EndToEnd {
    private final Semaphore stored = new Semaphore(0);
    private final Set<String> keysSeen = ConcurrentHashMap.newKeySet();
    private int kills;

    @Test
    void givesOneCluster() {
        TestCluster cluster = new TestCluster(lab);
        watch(EtcdCluster.class, cluster, object -> {});
        watch(Machine.class, cluster, object -> {});
        watch(Secret.class, cluster, secret -> {
            if (secret.getMetadata().getName().endsWith("-pki")) {
                keysSeen.add(secret.getMetadata().getUid() + secret.getData().hashCode());
            }
        });
        cluster.create("");

        TestCluster.eventually(() -> {
            while (stored.tryAcquire(2, TimeUnit.SECONDS)) {
                lab.operator().kill();
                stored.drainPermits();
                kills++;
                lab.operator().start();
            }
            cluster.assertReady(List.of());
        });

        assertThat(kills).isGreaterThanOrEqualTo(8);
        assertThat(keysSeen).hasSize(1);
        assertThat(cluster.everLaunched()).hasSize(3);
        for (String machine : cluster.names(MachineSpec.Role.CONTROL_PLANE)) {
            assertThat(Dev.run("exec", machine, "/etc/etcd/etcdctl", "member", "list")
                            .lines())
                    .hasSize(3);
        }
        System.out.println(kills + " kills, one cluster");
    }

    /** A step is a new object, or a change to the annotations in which decisions are stored. */
    private <T extends HasMetadata> void watch(Class<T> kind, TestCluster cluster, Consumer<T> note) {
        var informer = lab.kube().resources(kind).inform(new ResourceEventHandler<>() {
            @Override
            public void onAdd(T object) {
                if (object.getMetadata().getName().startsWith(cluster.name())) {
                    note.accept(object);
                    stored.release();
                }
            }

            @Override
            public void onUpdate(T before, T after) {
                if (!before.getMetadata()
                        .getAnnotations()
                        .equals(after.getMetadata().getAnnotations())) {
                    onAdd(after);
                }
            }

            @Override
            public void onDelete(T object, boolean unknown) {}
        });
        lab.afterwards(informer::close);
    }
}
