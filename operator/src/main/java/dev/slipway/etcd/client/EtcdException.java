package dev.slipway.etcd.client;

/** A refusal, or no answer. A change that failed may still have been made, so read again before deciding anything. */
public final class EtcdException extends RuntimeException {
    public static final String TIMED_OUT = "no answer in time";

    private static final long serialVersionUID = 1L;

    public EtcdException(String message) {
        super(message);
    }
}
