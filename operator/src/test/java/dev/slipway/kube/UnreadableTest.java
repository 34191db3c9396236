package dev.slipway.kube;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.api.Machine;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class UnreadableTest {
    @Test
    void unknownFieldsAndAnUnknownPhaseAreSkipped() {
        Machine machine = read("novelty: 1, zone: a", "phase: Hibernating, zone: a, novelty: 1");

        assertThat(Unreadable.mustStall(machine)).isFalse();
        assertThat(machine.getSpec().zone()).isEqualTo("a");
        assertThat(machine.getStatus().zone()).isEqualTo("a");
    }

    @Test
    void anUnknownValueInTheSpecStallsOnceAndNamesItsField() {
        String spec = "taints: [{key: a, effect: Sometimes}]";
        Machine machine = read(spec, "zone: a");
        assertThat(Unreadable.mustStall(machine)).isTrue();
        assertThat(machine.getStatus().zone()).isNull();

        String patch = Unreadable.stall(machine, Instant.EPOCH).orElseThrow();
        assertThat(patch).contains("spec.taints[0].effect: this release");
        String status =
                Json.read(patch, JsonNode.class).orElseThrow().get("status").toString();
        assertThat(Unreadable.stall(read(spec, status.substring(1, status.length() - 1)), Instant.EPOCH.plusSeconds(9)))
                .isEmpty();
    }

    private static Machine read(String spec, String status) {
        return Clients.serialization()
                .unmarshal(
                        "---\nmetadata: {name: m, generation: 1}\nspec: {nodeClassName: c, %s}\nstatus: {%s}"
                                .formatted(spec, status),
                        Machine.class);
    }
}
