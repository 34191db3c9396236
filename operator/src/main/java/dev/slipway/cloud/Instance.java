package dev.slipway.cloud;

import dev.slipway.api.Address;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An instance as the cloud reports it.
 *
 * @param nodeName the name that the cloud's controller manager expects of its Node
 * @param identity null when its tags do not name a Machine
 * @param stateReason the cloud's own words for why it stopped or was terminated
 */
public record Instance(
        String id,
        String providerId,
        String nodeName,
        @Nullable Identity identity,
        State state,
        @Nullable String stateReason,
        Placement placement,
        Instant launchedAt,
        List<Address> addresses) {

    public enum State {
        PENDING,
        RUNNING,
        STOPPING,
        /** Powered off, but it still exists. */
        STOPPED,
        TERMINATING,
        /** Gone, with all its parts. */
        TERMINATED;

        public boolean isAlive() {
            return this == PENDING || this == RUNNING;
        }

        public boolean isEnding() {
            return this == TERMINATING || this == TERMINATED;
        }
    }
}
