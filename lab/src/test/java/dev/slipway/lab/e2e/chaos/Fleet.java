package dev.slipway.lab.e2e.chaos;

import dev.slipway.api.Machine;
import dev.slipway.lab.admin.InstanceDetail;
import dev.slipway.lab.admin.InstanceSummary;
import dev.slipway.lab.core.State;
import dev.slipway.lab.e2e.support.EtcdClient;
import dev.slipway.lab.e2e.support.Lab;
import dev.slipway.lab.e2e.support.TestEtcd;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The etcd cluster and the pool together, as the API server, the cloud and etcd itself see them. */
final class Fleet {
    final TestEtcd etcd;
    final RollingPool pool;
    final EtcdClient client;

    private final Lab lab;
    private final Set<String> lost = ConcurrentHashMap.newKeySet();

    Fleet(Lab lab, TestEtcd etcd, RollingPool pool) {
        this.lab = lab;
        this.etcd = etcd;
        this.pool = pool;
        client = etcd.connect();
    }

    List<Machine> machines() {
        return Stream.concat(etcd.machines().stream(), pool.set().machines().stream())
                .toList();
    }

    List<InstanceSummary> instances() {
        return lab.cloud().instances().stream()
                .filter(instance -> owns(instance.machine()))
                .toList();
    }

    List<InstanceDetail> everLaunched() {
        return lab.cloud().details().stream()
                .filter(instance -> owns(instance.machine()))
                .toList();
    }

    /** Takes the Machine's instance away behind Slipway's back. */
    void lose(String machine) {
        lost.add(machine);
        lab.cloud().kill(machine);
    }

    boolean wasLost(String machine) {
        return lost.contains(machine);
    }

    /** The voters' Machines; none unless every one of them serves. A lost one may answer for a moment more. */
    List<String> votersIfAllServe() {
        List<String> addresses = client.voters().orElse(List.of());
        List<String> serving = everLaunched().stream()
                .filter(instance -> instance.state() == State.RUNNING && !wasLost(instance.machine()))
                .filter(instance -> addresses.contains(instance.address()) && client.serves(instance.address()))
                .map(InstanceDetail::machine)
                .toList();
        return serving.size() == addresses.size() ? serving : List.of();
    }

    static List<String> names(List<Machine> machines) {
        return machines.stream().map(machine -> machine.getMetadata().getName()).toList();
    }

    private boolean owns(String machine) {
        return machine.startsWith(etcd.name() + "-")
                || machine.startsWith(pool.set().name() + "-");
    }
}
