package dev.slipway.etcd.plan;

import dev.slipway.etcd.client.EtcdClient;

/**
 * Makes room in a full database by discarding the older half of its history, again and again, until there is enough.
 *
 * @param targetBytes it ends once no more than this is in use
 * @param revisionsKept however full the database is
 */
public record Compaction(long targetBytes, long revisionsKept) {
    /** etcd accepts requests of up to 1.5Mi, so one revision for each of these cannot fill a quota. */
    private static final long BYTES_PER_REVISION = 2L << 20;

    /**
     * Kubernetes keeps only five minutes of history, and cannot compact a full database by itself. Objects that are
     * deleted to make room free none until the revisions of those deletions are compacted.
     */
    static Compaction of(long quotaBytes, boolean underKubernetes) {
        return new Compaction(quotaBytes / 2, underKubernetes ? 1 : Math.max(1, quotaBytes / BYTES_PER_REVISION));
    }

    void run(EtcdClient client, long revision) {
        long kept = revision - 1;
        while (kept > revisionsKept && client.status().databaseBytesInUse() > targetBytes) {
            kept = Math.max(kept / 2, revisionsKept);
            client.compact(revision - kept);
        }
    }
}
