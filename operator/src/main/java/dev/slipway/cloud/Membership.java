package dev.slipway.cloud;

/**
 * Where an instance stands with a load balancer.
 *
 * @param words why it gets no traffic yet, as the cloud puts it
 */
public record Membership(State state, String words) {
    public static final Membership ABSENT = new Membership(State.ABSENT, "");
    public static final Membership SERVING = new Membership(State.SERVING, "");
    public static final Membership DRAINING = new Membership(State.DRAINING, "");

    public enum State {
        ABSENT,
        /** A member that gets no traffic: it is new, or fails its health check. */
        IDLE,
        SERVING,
        /** Its removal has been accepted, and is not complete. */
        DRAINING
    }

    public static Membership idle(String words) {
        return new Membership(State.IDLE, words);
    }

    public boolean isMember() {
        return state == State.IDLE || state == State.SERVING;
    }
}
