package dev.slipway.etcd.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.pki.Digests;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/**
 * The cluster that a backup belongs to. A cluster that is restored, or created again under its old name, starts a new
 * lineage, so an empty successor never prunes the backups that hold the data.
 */
public record Lineage(String installation, String namespace, String name, String clusterID) {

    /** The tag is part of every stored name, so it must never change. */
    String tag() {
        return Digests.base36(
                Digests.sha256(String.join("/", installation, namespace, name, clusterID)
                        .getBytes(UTF_8)),
                8);
    }

    BackupName backupAt(Instant time) {
        return new BackupName(name, time.truncatedTo(ChronoUnit.SECONDS), tag());
    }

    /** Whether the other is of this cluster, before or after any restore. */
    public boolean isSameCluster(Lineage other) {
        return installation.equals(other.installation) && namespace.equals(other.namespace) && name.equals(other.name);
    }

    boolean owns(BackupName backup) {
        return backup.cluster().equals(name) && backup.tag().equals(tag());
    }
}
