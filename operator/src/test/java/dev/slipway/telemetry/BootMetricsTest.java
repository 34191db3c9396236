package dev.slipway.telemetry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.sim.World;
import dev.slipway.sim.Yaml;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class BootMetricsTest {
    @Test
    void timesEachStageOnceAndNotAgainAfterARestart() {
        World world = new World();
        SimpleMeterRegistry meters = new SimpleMeterRegistry();
        Supplier<BootMetrics> started = () -> new BootMetrics(
                meters,
                name -> world.cluster
                        .nodes
                        .find(name)
                        .map(node -> Instant.parse(node.getMetadata().getCreationTimestamp())),
                world.clock);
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
}
