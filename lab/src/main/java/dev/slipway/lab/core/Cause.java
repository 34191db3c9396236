package dev.slipway.lab.core;

import org.jspecify.annotations.Nullable;

/** Why an instance stopped or ended. Each face says it in its own cloud's words, unless a fault gave a code. */
public record Cause(Kind kind, @Nullable String code) {
    public static final Cause REQUESTED = new Cause(Kind.REQUESTED, null);
    public static final Cause GUEST_SHUTDOWN = new Cause(Kind.GUEST_SHUTDOWN, null);
    public static final Cause PREEMPTED = new Cause(Kind.PREEMPTED, null);

    public enum Kind {
        REQUESTED,
        GUEST_SHUTDOWN,
        PREEMPTED,
        LAUNCH_FAILED
    }
}
