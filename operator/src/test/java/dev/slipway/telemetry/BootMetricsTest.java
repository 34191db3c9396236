package dev.slipway.telemetry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.Cluster;
import dev.slipway.api.Key;
import dev.slipway.api.Names;
import dev.slipway.kube.Snapshot;
import dev.slipway.sim.Remotes;
import dev.slipway.sim.World;
import dev.slipway.sim.Yaml;
import dev.slipway.target.NodeSnapshot;
import dev.slipway.target.TargetRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class BootMetricsTest {
    @Test
    void timesEachStageOnceAndNotAgainAfterARestart() {
        World world = new World();
        SimpleMeterRegistry meters = new SimpleMeterRegistry();
        Supplier<BootMetrics> started =
                () -> new BootMetrics(meters, machine -> world.cluster.nodes.find(Names.of(machine)), world.clock);
        BootMetrics metrics = started.get();
        world.kubelets.bootTime = Duration.ofSeconds(40);
        world.invariant = () -> metrics.changed(world.machines.get("m"));
        world.machines.create(Yaml.machine("m", ""));
        world.run(Duration.ofMinutes(2));
        started.get().changed(world.machines.get("m"));

        assertThat(meters.get("slipway.boot.stage").timers()).hasSize(3).allMatch(timer -> timer.count() == 1);
        assertThat(meters.get("slipway.boot.stage").tag("stage", "join").timer().totalTime(TimeUnit.SECONDS))
                .isBetween(40.0, 43.0);
    }

    @Test
    void timesAWorkerOfAnotherClusterByItsNodeThere() {
        World world = new World();
        world.cluster.secrets.create(Remotes.secret("edge-kubeconfig", "https://edge.example:6443", "token: a"));
        world.clusters.create(Yaml.read(
                Cluster.class,
                "{metadata: {name: edge, namespace: default}, spec: {kubeconfigSecretName: edge-kubeconfig}}"));
        var targets = new TargetRegistry(
                new Snapshot<>(world.clusters.all()),
                world.cluster,
                world.remotes,
                world.clock,
                (name, threads) -> Runnable::run);
        assertThat(targets.reach(new Key("default", "edge")).isConnected()).isTrue();
        SimpleMeterRegistry meters = new SimpleMeterRegistry();
        var metrics = new BootMetrics(
                meters, machine -> targets.nodeOf(machine, new NodeSnapshot(world.cluster.nodes.all())), world.clock);
        world.invariant = () -> metrics.changed(world.machines.get("m"));

        world.machines.create(Yaml.machine("m", "clusterName: edge"));
        world.run(Duration.ofMinutes(2));

        assertThat(meters.get("slipway.boot.stage").timers()).hasSize(3).allMatch(timer -> timer.count() == 1);
    }
}
