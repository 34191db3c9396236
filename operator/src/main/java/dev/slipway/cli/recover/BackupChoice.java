package dev.slipway.cli.recover;

import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import dev.slipway.cli.CommandException;
import dev.slipway.etcd.backup.Archive;
import dev.slipway.etcd.backup.BackupKeys;
import dev.slipway.etcd.backup.BackupName;
import dev.slipway.etcd.backup.Lineage;
import dev.slipway.etcd.backup.Manifest;
import dev.slipway.etcd.backup.ObjectArchive;
import dev.slipway.etcd.backup.ObjectManifest;
import io.fabric8.kubernetes.api.model.Secret;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses what to recover from. */
final class BackupChoice {
    private BackupChoice() {}

    /**
     * @param cluster {@code NAME} or {@code NAMESPACE/NAME}; null if the location has only one
     * @param named the backup that the user asked for; null for the newest
     */
    static ObjectManifest objects(Archive archive, @Nullable String cluster, @Nullable String named) {
        String list = "slipway backup list " + archive.store().url();
        if (named != null) {
            return archive.objects()
                    .manifest(ObjectArchive.parse(named)
                            .orElseThrow(() -> new InvalidInputException(
                                    "--objects", "must be a name that begins with objects/, from " + list)));
        }
        List<ObjectManifest> all = archive.objects().names().stream()
                .flatMap(name -> archive.objects().readable(name).stream())
                .toList();
        if (all.isEmpty()) {
            throw new CommandException("there is no backup of Slipway's objects directly in "
                    + archive.store().url() + "; check the prefix. The operator writes them only with keyRecipients."
                    + " Without one, follow docs/runbooks/etcd-recovery.md");
        }
        List<ObjectManifest> wanted = all.stream()
                .filter(manifest -> cluster == null
                        || cluster.equals(manifest.lineage().name())
                        || cluster.equals(keyOf(manifest.lineage()).toString()))
                .toList();
        if (wanted.isEmpty() || clusters(wanted).size() > 1) {
            throw new InvalidInputException(
                    "--cluster",
                    "must name one of the clusters that are backed up there: " + String.join(", ", clusters(all))
                            + ". If two have one name, choose with --objects; see " + list);
        }
        return wanted.get(wanted.size() - 1);
    }

    /**
     * The highest revision has the newest data, which the last backup may not, as a survivor can be out of date. A later
     * cluster ID with the same keys comes from a restore since, which has raised the revision. One that was built empty
     * has not, and so loses.
     */
    static Optional<Manifest> newest(ObjectManifest objects, List<Manifest> backups, Secret etcdCa) {
        return backups.stream()
                .filter(backup -> backup.lineage().equals(objects.lineage())
                        || (backup.lineage().isSameCluster(objects.lineage())
                                && backup.takenAt().isAfter(objects.takenAt())
                                && BackupKeys.password(backup, Stream.of(etcdCa))
                                        .isPresent()))
                .max(Comparator.comparingLong(Manifest::revision).thenComparing(Manifest::takenAt));
    }

    static Optional<Manifest> newest(ObjectManifest objects, Archive archive, Secret etcdCa) {
        return newest(
                objects,
                archive.names().stream()
                        .filter(name -> name.cluster().equals(objects.lineage().name()))
                        .flatMap(name -> archive.readable(name).stream())
                        .toList(),
                etcdCa);
    }

    static Manifest named(Archive archive, String name) {
        return archive.manifest(BackupName.parse(name.replaceFirst("/$", ""))
                .orElseThrow(() -> new InvalidInputException(
                        "--backup",
                        "must name a backup of etcd, from slipway backup list "
                                + archive.store().url())));
    }

    static Key keyOf(Lineage lineage) {
        return new Key(lineage.namespace(), lineage.name());
    }

    private static List<String> clusters(List<ObjectManifest> manifests) {
        return manifests.stream()
                .map(ObjectManifest::lineage)
                .map(lineage -> keyOf(lineage) + " (installation " + lineage.installation() + ")")
                .distinct()
                .toList();
    }
}
