package dev.slipway.cli.create;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.api.NodeClass;
import dev.slipway.api.NodeClassStatus;
import dev.slipway.api.ReadyState;
import dev.slipway.cli.create.Waits.Observation;
import dev.slipway.cli.local.Progress;
import io.fabric8.kubernetes.api.model.StatusBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import org.junit.jupiter.api.Test;

class WaitsTest {
    private static final ReadyState READY = ReadyState.ready("Resolved", "image found");
    private static final ReadyState STALLED = ReadyState.stalled("InvalidReference", "no such image");

    private final StringWriter out = new StringWriter();
    private Instant now = Instant.EPOCH;
    private final Waits waits = new Waits(new Progress(new PrintWriter(out)), () -> now);

    @Test
    void aStallThatLastsEndsTheWaitWithItsCause() {
        NodeClass stalled = nodeClass(STALLED, 2);

        assertThatThrownBy(() -> await(stalled, stalled, stalled))
                .hasMessage("gave up waiting for the class:\n  NodeClass general: no such image");
    }

    @Test
    void aStatusFromBeforeAnEditNeitherEndsNorFailsTheWait() {
        NodeClass stale = nodeClass(STALLED, 1);

        assertThat(await(nodeClass(READY, 1), stale, stale, stale, nodeClass(READY, 2)))
                .isExhausted();
    }

    @Test
    void theStatusThatItsOwnHoldLeftIsNoStall() {
        NodeClass held =
                nodeClass(ReadyState.stalled("Held", "it does nothing: " + Handover.Purpose.CREATE.message), 2);

        assertThat(await(held, held, held, nodeClass(READY, 2))).isExhausted();
        assertThat(out.toString()).doesNotContain("run it again");
    }

    @Test
    void triesAgainAfterSilenceButNotAfterARefusal() {
        Iterator<Integer> codes = List.of(503, 422).iterator();

        assertThatThrownBy(() -> waits.retry("the apply", () -> {
                    int code = codes.next();
                    throw new KubernetesClientException(new StatusBuilder()
                            .withCode(code)
                            .withMessage("answer " + code)
                            .build());
                }))
                .hasMessageEndingWith("answer 422");
        assertThat(out.toString()).contains("trying again, because answer 503");
    }

    /** Each is seen 15 s after the last. */
    private Iterator<NodeClass> await(NodeClass... states) {
        Iterator<NodeClass> next = List.of(states).iterator();
        waits.until("the class", () -> {
            now = now.plusSeconds(15);
            List<NodeClass> seen = List.of(next.next());
            return Observation.of(seen, seen);
        });
        return next;
    }

    private static NodeClass nodeClass(ReadyState state, long observed) {
        NodeClass nodeClass = new NodeClass();
        nodeClass.getMetadata().setName("general");
        nodeClass.getMetadata().setGeneration(2L);
        nodeClass.setStatus(
                new NodeClassStatus(observed, state.toConditions(List.of(), observed, Instant.EPOCH), null));
        return nodeClass;
    }
}
