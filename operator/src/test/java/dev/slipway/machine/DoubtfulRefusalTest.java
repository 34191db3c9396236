package dev.slipway.machine;

import static dev.slipway.cloud.CloudException.Kind.CAPACITY;
import static dev.slipway.cloud.CloudException.Kind.THROTTLED;
import static dev.slipway.cloud.CloudException.Kind.UNKNOWN_OUTCOME;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.MachinePhase;
import dev.slipway.api.Names;
import dev.slipway.cloud.CloudException;
import dev.slipway.kube.Json;
import dev.slipway.sim.World;
import dev.slipway.sim.Yaml;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One send of a launch is refused, another is served, and the Machine is deleted before any listing shows that instance. */
class DoubtfulRefusalTest {
    private final World world = new World();

    DoubtfulRefusalTest() {
        world.cloud.readLag = Duration.ofSeconds(90);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theSuccessorIsRefusedAndTheDeposedLeaderServed(boolean nextAttemptSucceeds) {
        firstSendEnds(THROTTLED);
        world.restart();
        world.cloud.refusal = request -> nextAttemptSucceeds && world.cloud.sent.size() > 2 ? null : CAPACITY;
        world.runUntil(() -> world.cloud.sent.size() > 2);

        assertDeletionOutlastsTheOtherSend();
    }

    @Test
    void theDeposedLeaderIsRefusedAndTheSuccessorServed() {
        firstSendEnds(THROTTLED);
        world.machines.edit(
                "m",
                "metadata: {annotations: {%s: '%s'}}"
                        .formatted(Names.LAUNCH, Json.write(launch().takenOver(world.clock.instant()))));
        refuseFromNowOn();

        assertDeletionOutlastsTheOtherSend();
    }

    @Test
    void aSendThatTimedOutIsServedAfterItsRepeatWasRefused() {
        firstSendEnds(UNKNOWN_OUTCOME);
        refuseFromNowOn();

        assertDeletionOutlastsTheOtherSend();
    }

    @Test
    void aSuccessorSendsNothingUntilTheRecordSaysSo() {
        firstSendEnds(THROTTLED);
        assertThat(launch().takenOverAt()).isNull();
        world.restart();
        List<Instant> announced = new ArrayList<>();
        world.cloud.refusal = request -> {
            announced.add(launch().takenOverAt());
            return null;
        };

        world.runUntil("m", MachinePhase.READY);

        assertThat(announced).singleElement().isNotNull();
        assertIsDeletedAtOnce();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aPlainRefusalDelaysNoDeletionEvenAfterARestart(boolean isOperation) {
        world.cloud.readLag = Duration.ZERO;
        if (isOperation) {
            world.cloud.operationTime = Duration.ofSeconds(4);
            world.cloud.outcome = request -> CAPACITY;
        } else {
            world.cloud.refusal = request -> CAPACITY;
        }
        world.machines.create(Yaml.machine("m", "zone: eu-west-1a, instanceTypes: [m7i.large]"));
        world.run(Duration.ofSeconds(30));
        world.runUntil(() -> launch().isRefused());
        world.restart();

        assertIsDeletedAtOnce();
    }

    private void firstSendEnds(CloudException.Kind kind) {
        world.cloud.refusal = request -> kind;
        world.machines.create(Yaml.machine("m", ""));
        world.runUntil(() -> !world.cloud.sent.isEmpty());
    }

    private void refuseFromNowOn() {
        world.cloud.refusal = request -> CAPACITY;
        world.runUntil(() -> launch().isRefused());
    }

    private void assertDeletionOutlastsTheOtherSend() {
        world.machines.delete("m");
        world.run(Duration.ofSeconds(30));
        world.cloud.start(world.cloud.sent.get(0));
        world.restart();

        world.runUntil(() -> world.machines.all().isEmpty());

        assertThat(world.cloud.running()).isEmpty();
    }

    private void assertIsDeletedAtOnce() {
        world.cloud.readLag = Duration.ZERO;
        world.machines.delete("m");
        world.run(Duration.ofSeconds(20));
        assertThat(world.machines.all()).isEmpty();
    }

    private LaunchRecord launch() {
        return LaunchRecord.readable(world.machines.get("m")).orElseThrow();
    }
}
