package dev.slipway.handoff;

import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.bootstrap.HandoffAccess;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Carries a claim and a receipt from a machine, and lets it have the reply. No method waits for the machine, and each is
 * safe to repeat. A {@code key} is the secret of the revision that is launched.
 */
public interface HandoffChannel {
    /** Equal arguments give an equal result, so that a launch request can be rebuilt. */
    HandoffAccess access(Key handoff, byte[] key);

    void open(Key handoff, Machine machine, byte[] key, Instant expiry);

    /** Returns empty when there is no such handoff, or the cache does not show it yet. */
    Optional<Handoffs.Written> written(Key handoff);

    /** Ends the machine's access, and then runs {@code deleteSecrets} while the handoff can still be found. */
    void close(Key handoff, Runnable deleteSecrets);

    void onChange(Consumer<Key> listener);

    /** Time before this counts against no new machine, because the channel was not there to serve it. */
    default Instant attendedSince() {
        return Instant.EPOCH;
    }
}
