package dev.slipway.bootstrap;

import dev.slipway.api.Key;

/**
 * How a machine finds and opens its handoff, on the API server that the operator runs against.
 *
 * @param object the namespace and name of the handoff's objects
 */
public record HandoffAccess(String server, String caPem, String token, Key object) {
    @Override
    public String toString() {
        return "handoff " + object;
    }
}
