package dev.slipway.etcd.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.slipway.kube.Json;
import java.time.Instant;
import java.util.List;

/**
 * Describes one backup of Slipway's own objects. It is written last, and is not encrypted. Fields may be added within a
 * format.
 *
 * @param selfManaged whether the operator ran in the cluster that these objects describe
 * @param digest tells the operator, which cannot open the file, whether the objects have changed since
 * @param file of the file as it is stored
 */
public record ObjectManifest(
        int format,
        Lineage lineage,
        Instant takenAt,
        boolean selfManaged,
        int objects,
        String digest,
        List<String> recipients,
        Manifest.Checksum file) {
    static final int FORMAT = 1;

    private record Header(int format) {}

    public ObjectManifest {
        requireNonNull(lineage);
        requireNonNull(takenAt);
        requireNonNull(digest);
        requireNonNull(file);
        recipients = List.copyOf(recipients);
    }

    static ObjectManifest parse(BackupName name, String json) {
        String path = ObjectArchive.FOLDER + name;
        int format = Json.read(json, Header.class).map(Header::format).orElse(0);
        if (format > FORMAT) {
            throw new BackupException("the backup " + path + " has format " + format + "; use a newer Slipway");
        }
        return Json.read(json, ObjectManifest.class)
                .filter(manifest -> format == FORMAT && manifest.name().equals(name))
                .orElseThrow(() ->
                        new BackupException("the manifest of " + path + " is damaged, or its folder was renamed"));
    }

    public BackupName name() {
        return lineage.backupAt(takenAt);
    }

    /** The name by which the commands know it. */
    public String path() {
        return ObjectArchive.FOLDER + name();
    }

    byte[] text() {
        return (Json.tree(this).toPrettyString() + "\n").getBytes(UTF_8);
    }
}
