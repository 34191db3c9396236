package dev.slipway.cli.backup;

import dev.slipway.etcd.backup.Archive;
import dev.slipway.etcd.backup.BackupException;
import dev.slipway.etcd.backup.BackupName;
import dev.slipway.etcd.backup.Lineage;
import dev.slipway.etcd.backup.Manifest;
import dev.slipway.etcd.backup.ObjectArchive;
import dev.slipway.etcd.backup.ObjectManifest;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;

final class BackupTable {
    private BackupTable() {}

    static void print(Archive archive, List<BackupName> names, PrintWriter out) {
        int width =
                names.stream().mapToInt(name -> name.toString().length()).max().orElse(4);
        String row = "%-" + width + "s  %-20s  %-16s  %-7s  %14s  %10s  %-4s  %s";
        out.println(row.formatted("NAME", "TAKEN", "CLUSTER ID", "ETCD", "REVISION", "SIZE", "KEYS", "ETCDCLUSTER"));
        for (BackupName name : names) {
            try {
                Manifest manifest = archive.manifest(name);
                Lineage lineage = manifest.lineage();
                out.println(row.formatted(
                        name,
                        name.time(),
                        lineage.clusterID(),
                        manifest.etcdVersion(),
                        manifest.revision(),
                        String.format(
                                Locale.ROOT, "%.1f MiB", manifest.snapshot().bytes() / (double) (1 << 20)),
                        manifest.keys() == null ? "no" : "yes",
                        lineage.namespace() + "/" + lineage.name() + (manifest.quorum() ? "" : " (without quorum)")));
            } catch (BackupException e) {
                out.println(name + "  UNREADABLE: " + e.getMessage());
            }
        }
    }

    /** These rows have no cluster ID, so that a script that looks for one finds only snapshots. */
    static void print(ObjectArchive archive, List<BackupName> names, PrintWriter out) {
        int width =
                names.stream().mapToInt(name -> name.toString().length()).max().orElse(0);
        String row = "%-" + (ObjectArchive.FOLDER.length() + width) + "s  %-20s  %7s  %-10s  %s";
        out.println(row.formatted("NAME", "TAKEN", "OBJECTS", "MANAGED BY", "ETCDCLUSTER"));
        for (BackupName name : names) {
            try {
                ObjectManifest manifest = archive.manifest(name);
                out.println(row.formatted(
                        manifest.path(),
                        name.time(),
                        manifest.objects(),
                        manifest.selfManaged() ? "itself" : "another",
                        manifest.lineage().namespace() + "/" + name.cluster()));
            } catch (BackupException e) {
                out.println(ObjectArchive.FOLDER + name + "  UNREADABLE: " + e.getMessage());
            }
        }
    }
}
