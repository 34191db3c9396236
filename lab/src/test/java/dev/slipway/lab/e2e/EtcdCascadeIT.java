package dev.slipway.lab.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.EtcdMember;
import dev.slipway.api.Names;
import dev.slipway.lab.e2e.support.Dev;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.TestEtcd;
import dev.slipway.lab.e2e.support.Waits;
import io.fabric8.kubernetes.api.model.HasMetadata;
import org.junit.jupiter.api.Test;

/** kubectl's three ways of deleting, against the real garbage collector. */
class EtcdCascadeIT extends EndToEnd {
    private static final String SPEC = "{replicas: 1, deletionProtection: %s}";

    @Test
    void orphanKeepsTheDataAndForegroundObeysTheProtection() {
        TestEtcd etcd = new TestEtcd(lab).create(SPEC.formatted(false)).awaitReady(1);
        etcd.etcdctl("put", "kept", "yes");
        String[] machines = etcd.machineNames();
        Waits.eventually(() -> assertThat(lab.operator().get("/metrics").body().lines())
                .anyMatch(line ->
                        line.startsWith("slipway_at_risk{") && line.contains(etcd.name()) && line.contains("Backup")));

        EtcdMember member = etcd.members().get(0);
        deleteOrphaningUnseen(etcd, member);
        Waits.eventually(() -> assertThat(etcd.members()).singleElement().matches(made -> !made.isMarkedForDeletion()));
        assertThat(etcd.awaitReady(1).machineNames()).isEqualTo(machines);

        deleteOrphaningUnseen(etcd, etcd.get());
        Waits.eventually(() -> assertThat(etcd.get()).isNull());
        assertThat(etcd.create(SPEC.formatted(true)).awaitReady(1).machineNames())
                .isEqualTo(machines);

        Dev.run("kubectl", "delete", "etcdcluster", etcd.name(), "--cascade=foreground", "--wait=false");
        etcd.awaitReason("DeletionProtected");
        Waits.eventually(() -> assertThat(etcd.get().getFinalizers()).doesNotContain("foregroundDeletion"));
        assertThat(etcd.etcdctl("get", "kept")).contains("yes");
        assertThat(etcd.instances()).hasSize(1);
    }

    /** The pause stands for an operator that is down or behind while the garbage collector works. */
    private void deleteOrphaningUnseen(TestEtcd etcd, HasMetadata object) {
        etcd.patch("metadata: {annotations: {slipway.dev/paused: 'true'}}").awaitReason("Paused");
        Dev.run("kubectl", "delete", object.getKind(), Names.of(object), "--cascade=orphan", "--wait=false");
        Waits.eventually(() ->
                assertThat(lab.kube().resource(object).get().getFinalizers()).doesNotContain("orphan"));
        etcd.patch("metadata: {annotations: {slipway.dev/paused: null}}");
    }
}
