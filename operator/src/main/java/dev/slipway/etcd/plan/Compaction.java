package dev.slipway.etcd.plan;

/**
 * How far to compact a full database. The older half of its history is discarded again and again, until no more than
 * {@code targetBytes} are in use or only {@code revisionsKept} are left.
 */
public record Compaction(long targetBytes, long revisionsKept) {
    /** etcd accepts requests of up to 1.5Mi, so one revision for each of these cannot fill a quota. */
    private static final long BYTES_PER_REVISION = 2L << 20;

    /**
     * Kubernetes keeps only five minutes of history, and cannot compact a full database by itself. Objects that are
     * deleted to make room free none until the revisions of those deletions are compacted.
     */
    public static Compaction of(long quotaBytes, boolean underKubernetes) {
        return new Compaction(quotaBytes / 2, underKubernetes ? 1 : Math.max(1, quotaBytes / BYTES_PER_REVISION));
    }
}
