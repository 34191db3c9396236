package dev.slipway.bootstrap;

import dev.slipway.api.Key;
import org.jspecify.annotations.Nullable;

/**
 * How a machine reaches its handoff objects, all named {@code object}, on the operator's own API server.
 *
 * @param server null for a direct handoff, which the machine listens for
 * @param caPem what the machine trusts: the API server's CA, or the laptop's own certificate
 */
public record HandoffAccess(@Nullable String server, String caPem, String token, Key object) {
    /** This is etcd's port for clients, which a laptop must reach anyway, and which is free until the handoff is over. */
    public static final int DIRECT_PORT = 2379;

    /** The laptop's key shows who sent the reply, so the token is no secret. It only ties the reply to its launch. */
    public static HandoffAccess direct(String certificatePem, Key object) {
        return new HandoffAccess(null, certificatePem, object.name(), object);
    }

    @Override
    public String toString() {
        return "handoff " + object;
    }
}
