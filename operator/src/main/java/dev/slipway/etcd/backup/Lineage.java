package dev.slipway.etcd.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.pki.Digests;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/**
 * Whose backups these are. A cluster that is restored, or made again under its old name, starts a new lineage. So an
 * empty successor never prunes the backups that hold the data.
 */
public record Lineage(String installation, String namespace, String name, String clusterID) {

    /** Part of every stored name: it must never change. */
    String tag() {
        return Digests.base36(
                Digests.sha256(String.join("/", installation, namespace, name, clusterID)
                        .getBytes(UTF_8)),
                8);
    }

    BackupName backupAt(Instant time) {
        return new BackupName(name, time.truncatedTo(ChronoUnit.SECONDS), tag());
    }

    boolean owns(BackupName backup) {
        return backup.cluster().equals(name) && backup.tag().equals(tag());
    }
}
