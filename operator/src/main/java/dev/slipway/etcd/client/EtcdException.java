package dev.slipway.etcd.client;

/** A refusal, or no answer. A change that failed may still have been made, so read again before deciding anything. */
public final class EtcdException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public EtcdException(String message) {
        super(message);
    }
}
