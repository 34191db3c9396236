package dev.slipway.etcd.backup;

/** A backup that is missing, damaged or cannot be opened. Trying again will not help. */
public final class BackupException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public BackupException(String message) {
        super(message);
    }
}
