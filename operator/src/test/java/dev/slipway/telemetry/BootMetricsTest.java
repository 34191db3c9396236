package dev.slipway.telemetry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.Cluster;
import dev.slipway.api.Key;
import dev.slipway.api.Names;
import dev.slipway.kube.ReadOnlyStore;
import dev.slipway.sim.RemoteClusters;
import dev.slipway.sim.Simulation;
import dev.slipway.sim.Yaml;
import dev.slipway.target.ReadOnlyNodes;
import dev.slipway.target.connection.TargetRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class BootMetricsTest {
    @Test
    void timesEachStageOnceAndNotAgainAfterARestart() {
        Simulation sim = new Simulation();
        SimpleMeterRegistry meters = new SimpleMeterRegistry();
        Supplier<BootMetrics> started =
                () -> new BootMetrics(meters, machine -> sim.cluster.nodes.find(Names.of(machine)), sim.clock);
        BootMetrics metrics = started.get();
        sim.kubelets.bootTime = Duration.ofSeconds(40);
        sim.invariant = () -> metrics.changed(sim.machines.get("m"));
        sim.machines.create(Yaml.machine("m", ""));
        sim.run(Duration.ofMinutes(2));
        started.get().changed(sim.machines.get("m"));

        assertThat(meters.get("slipway.boot.stage").timers()).hasSize(3).allMatch(timer -> timer.count() == 1);
        assertThat(meters.get("slipway.boot.stage").tag("stage", "join").timer().totalTime(TimeUnit.SECONDS))
                .isBetween(40.0, 43.0);
    }

    @Test
    void timesAWorkerOfAnotherClusterByItsNodeThere() {
        Simulation sim = new Simulation();
        sim.cluster.secrets.create(RemoteClusters.secret("edge-kubeconfig", "https://edge.example:6443", "token: a"));
        sim.clusters.create(Yaml.read(
                Cluster.class,
                "{metadata: {name: edge, namespace: default}, spec: {kubeconfigSecretName: edge-kubeconfig}}"));
        var targets = new TargetRegistry(
                new ReadOnlyStore<>(sim.clusters.all()),
                Optional::empty,
                sim.cluster,
                sim.remotes,
                sim.clock,
                (name, threads) -> Runnable::run);
        assertThat(targets.connectionState(new Key("default", "edge")).isConnected())
                .isTrue();
        SimpleMeterRegistry meters = new SimpleMeterRegistry();
        var metrics = new BootMetrics(
                meters, machine -> targets.nodeOf(machine, new ReadOnlyNodes(sim.cluster.nodes.all())), sim.clock);
        sim.invariant = () -> metrics.changed(sim.machines.get("m"));

        sim.machines.create(Yaml.machine("m", "clusterName: edge"));
        sim.run(Duration.ofMinutes(2));

        assertThat(meters.get("slipway.boot.stage").timers()).hasSize(3).allMatch(timer -> timer.count() == 1);
    }
}
