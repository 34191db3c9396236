package dev.slipway.etcd;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.etcd.client.EtcdClient.Alarm;
import dev.slipway.sim.MemoryEtcd;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class CareTest {
    private static final long MIB = 1 << 20;

    @Test
    void defragmentsOneAtATimeWithPausesAndTheLeaderLast() {
        Scene scene = Scene.ready("");
        String leader = scene.leader();
        List<Instant> times = new ArrayList<>();
        scene.etcd.beforeChange = change -> times.add(scene.world.clock.instant());
        scene.group().servers.forEach(server -> server.bytes = 300 * MIB);
        scene.world.run(Duration.ofMinutes(5));
        assertThat(scene.verbs()).containsExactly("defragment", "defragment", "lead", "defragment");
        assertThat(scene.etcd.log).endsWith("defragment " + leader);
        assertThat(Duration.between(times.get(0), times.get(1))).isGreaterThanOrEqualTo(Duration.ofSeconds(30));
    }

    @Test
    void defragmentsNothingWhileAVoterIsDown() {
        Scene scene = Scene.ready("");
        scene.etcd.cutOff.add(scene.followers().get(0));
        scene.group().servers.forEach(server -> server.bytes = 300 * MIB);
        scene.assertFrozenFor(Duration.ofMinutes(4));
    }

    @Test
    void doesNotRepairAMemberThatIsBusyDefragmenting() {
        Scene scene = Scene.ready("repair: {unhealthyFor: 10s}");
        String busy = scene.followers().get(0);
        scene.group().named(busy).bytes = 300 * MIB;
        scene.etcd.beforeChange = change -> scene.etcd.unseen.add(busy);
        scene.until(() -> !scene.etcd.log.isEmpty());
        scene.world.run(Duration.ofMinutes(5));
        scene.etcd.unseen.clear();
        scene.settle();
        assertThat(scene.etcd.log).containsExactly("defragment " + busy);
    }

    @Test
    void compactsDefragmentsAndOnlyThenDisarms() {
        Scene scene = full(90 * MIB);
        scene.until(() -> scene.group().alarms.isEmpty());
        assertThat(scene.verbs()).containsExactly("defragment", "defragment", "lead", "defragment", "disarm");
        assertThat(scene.world.cloud.vms).hasSize(3);
    }

    @Test
    void saysWhenTheDataItselfIsTooBigAndRecoversOnceTheQuotaIsRaised() {
        Scene scene = full(0);
        assertThat(scene.await("NoSpace").message()).contains("100Mi", "spec.quota");
        assertThat(scene.cluster().getStatus().alarms()).containsExactly("NOSPACE");
        assertThat(scene.cluster().getStatus().healthyVoters()).isEqualTo(3);
        scene.assertFrozenFor(Duration.ofMinutes(5));
        scene.edit("spec: {quota: 1Gi}").settle();
        assertThat(scene.group().alarms).isEmpty();
    }

    @Test
    void replacesACorruptMember() {
        Scene scene = Scene.ready("");
        MemoryEtcd.Server corrupt = scene.group().named(scene.followers().get(0));
        corrupt.fingerprint = "other";
        scene.group().alarms.add(new Alarm(corrupt.id, Alarm.Kind.CORRUPT));
        scene.until(() -> scene.group().alarms.isEmpty());
        scene.settle();
        assertThat(scene.verbs()).containsExactly("remove", "disarm", "add", "promote");
        assertThat(scene.group().servers).doesNotContain(corrupt);
    }

    @Test
    void keepsAMemberThatACorruptLeaderBlames() {
        Scene scene = Scene.ready("");
        scene.group().leader.fingerprint = "other";
        scene.group().alarms.add(new Alarm(scene.group().named(scene.followers().get(0)).id, Alarm.Kind.CORRUPT));
        assertThat(scene.await("Corrupt").message()).contains(scene.leader() + " has other");
        scene.assertFrozenFor(Duration.ofMinutes(10));
    }

    private static Scene full(long history) {
        Scene scene = Scene.ready("quota: 100Mi");
        for (MemoryEtcd.Server server : scene.group().servers) {
            server.bytes = 100 * MIB;
            server.bytesInUse = 100 * MIB;
            server.historyBytes = history;
        }
        scene.group().alarms.add(new Alarm(scene.group().leader.id, Alarm.Kind.NOSPACE));
        return scene;
    }
}
