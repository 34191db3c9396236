package dev.slipway.etcd;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdMember;
import dev.slipway.api.Machine;
import dev.slipway.api.Names;
import dev.slipway.api.Verdict;
import dev.slipway.etcd.plan.Ledger;
import dev.slipway.sim.EtcdPart;
import dev.slipway.sim.Invariants;
import dev.slipway.sim.MemoryEtcd;
import dev.slipway.sim.Stage;
import dev.slipway.sim.World;
import dev.slipway.sim.Yaml;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/** The EtcdCluster {@code main} in a {@link World}, with what must hold in every test checked at every step. */
final class Scene extends Stage {
    final EtcdPart api = world.etcd;
    final MemoryEtcd etcd = api.servers;

    private boolean tearingDown;

    Scene() {
        // The lowest free address, so that a successor often gets its dead predecessor's.
        world.cloud.addresses = () -> IntStream.range(2, 250)
                .mapToObj(host -> "127.0.0." + host)
                .filter(address -> world.cloud.running().stream().noneMatch(vm -> vm.address.equals(address)))
                .findFirst()
                .orElseThrow();
        world.kubelets.boots = vm -> false;
        world.invariant = this::checkNoMemberWasTerminated;
        etcd.beforeChange = this::checkItWasStored;
    }

    static Scene ready(String spec) {
        Scene scene = new Scene().apply(spec);
        scene.settle();
        scene.etcd.log.clear();
        return scene;
    }

    Scene apply(String spec) {
        api.clusters.create(Yaml.read(EtcdCluster.class, """
                metadata: {name: main, namespace: default, finalizers: [slipway.dev/etcd]}
                spec: {version: 3.5.16, template: {spec: {nodeClassName: general}}}
                """));
        return edit("spec: {" + spec + "}");
    }

    Scene edit(String patch) {
        api.clusters.edit("main", patch);
        return this;
    }

    void writeSeat(String name, String spec) {
        api.members.create(Yaml.read(
                EtcdMember.class,
                "{metadata: {name: %s, namespace: default, finalizers: [slipway.dev/etcd]}, spec: {etcdClusterName: main, %s}}"
                        .formatted(name, spec)));
    }

    EtcdCluster cluster() {
        return api.clusters.get("main");
    }

    @Override
    public Verdict verdict() {
        EtcdCluster cluster = cluster();
        return verdictOn(
                cluster,
                cluster.getStatus().observedGeneration(),
                cluster.getStatus().conditions());
    }

    @Override
    protected String describe() {
        return etcd.log + ": " + api.clusters.find("main").map(found -> verdict() + " " + Ledger.of(found));
    }

    void settle() {
        world.run(Duration.ofSeconds(1));
        until(this::isSettled);
        assertThat(api.members.all()).hasSameSizeAs(world.machines.all());
        assertThat(cluster().getStatus().clusterID()).isEqualTo(group().id);
    }

    /** Ready, and really whole, with no instance to spare. */
    boolean isSettled() {
        return verdict().state() == Verdict.State.READY
                && group().servers.stream().allMatch(server -> etcd.isUp(server) && !server.learner)
                && world.machines.all().stream().noneMatch(Machine::isMarkedForDeletion)
                && world.cloud.running().size() == group().servers.size()
                && api.members.all().size() == group().servers.size();
    }

    MemoryEtcd.Group group() {
        return etcd.groups.get(etcd.groups.size() - 1);
    }

    List<String> voters() {
        return group().voters().stream().map(MemoryEtcd.Server::name).toList();
    }

    List<String> followers() {
        return voters().stream().filter(name -> !name.equals(leader())).toList();
    }

    String leader() {
        return group().leader.name();
    }

    /** What etcd was told, without the names. */
    List<String> verbs() {
        return etcd.log.stream().map(change -> change.split(" ", 2)[0]).toList();
    }

    void allowTermination() {
        tearingDown = true;
    }

    /** Runs for a while, in which the operator may write statuses and nothing else. */
    void assertFrozenFor(Duration time) {
        world.run(Duration.ofSeconds(1));
        List<String> machines = describeMachines();
        int calls = etcd.log.size();
        List<String> running = world.cloud.running().stream().map(vm -> vm.id).toList();
        world.run(time);
        assertThat(describeMachines()).isEqualTo(machines);
        assertThat(etcd.log).hasSize(calls);
        assertThat(world.cloud.running()).extracting(vm -> vm.id).isEqualTo(running);
    }

    private List<String> describeMachines() {
        return world.machines.all().stream()
                .map(machine ->
                        Names.of(machine) + machine.isMarkedForDeletion() + Names.annotation(machine, Names.ETCD_HOOK))
                .toList();
    }

    private void checkNoMemberWasTerminated() {
        if (!tearingDown) {
            Invariants.require(
                    etcd.groups.stream()
                            .flatMap(group -> group.servers.stream())
                            .noneMatch(server ->
                                    server.vm != null && server.vm.state.isEnding() && !wasKilled(server.name())),
                    "a member's instance was terminated");
        }
    }

    private void checkItWasStored(String change) {
        String[] words = change.split(" ", 2);
        if (List.of("add", "promote", "remove", "defragment").contains(words[0])) {
            Ledger ledger = Ledger.of(cluster()).orElseThrow();
            assertThat(ledger.change()).as("the stored change at %s", change).isNotNull();
            assertThat(ledger.change().kind().name())
                    .isEqualToIgnoringCase(words[0].equals("promote") ? "add" : words[0]);
            Ledger.Entry entry = ledger.entry(ledger.change().machine()).orElseThrow();
            assertThat(words[1]).isIn(entry.machine(), entry.peerURL());
        }
    }
}
