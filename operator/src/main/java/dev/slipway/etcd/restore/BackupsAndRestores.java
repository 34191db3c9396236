package dev.slipway.etcd.restore;

import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdClusterSpec;
import dev.slipway.api.EtcdRestore;
import dev.slipway.api.EtcdRestoreStatus;
import dev.slipway.api.Key;
import dev.slipway.api.Risk;
import dev.slipway.api.SnapshotSource;
import dev.slipway.api.Verdict;
import dev.slipway.etcd.Safekeeping;
import dev.slipway.etcd.backup.BackupSurroundings;
import dev.slipway.etcd.backup.Backups;
import dev.slipway.etcd.backup.Source;
import dev.slipway.kube.Store;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Backups and restores, as a cluster's own controller sees them. */
public final class BackupsAndRestores implements Safekeeping {
    private final Store<EtcdCluster> clusters;
    private final Store<EtcdRestore> restores;
    private final Backups backups;
    private final Seeds seeds;

    public BackupsAndRestores(
            BackupSurroundings world, Store<EtcdCluster> clusters, Store<EtcdRestore> restores, Seeds seeds) {
        this.clusters = clusters;
        this.restores = restores;
        this.seeds = seeds;
        this.backups =
                new Backups(world, clusters, name -> wanted(restores, clusters).anyMatch(name.toString()::equals));
        restores.onChange(restore ->
                clusters.wake(Key.of(restore).sibling(restore.getSpec().etcdClusterName())));
    }

    @Override
    public Optional<Verdict> halt(EtcdCluster cluster) {
        return RestoreRecord.of(cluster)
                .filter(record -> record.stage() == RestoreRecord.Stage.STOPPING)
                .map(record -> record.hasHolder(cluster, restores)
                        ? Verdict.waiting(
                                "Restoring", "waiting for EtcdRestore " + record.name() + " to stop the machines")
                        : Verdict.stalled(
                                "RestoreAbandoned",
                                "EtcdRestore " + record.name() + " was deleted while it stopped the machines;"
                                        + " apply it again, or another for the same cluster ID"));
    }

    @Override
    public Seed seed(EtcdCluster cluster) {
        return seeds.forBootstrap(cluster, () -> clusters.wake(Key.of(cluster)));
    }

    @Override
    public Backups.Report tend(EtcdCluster cluster, @Nullable Source source, @Nullable String rollId) {
        if (cluster.getSpec().mode() == EtcdClusterSpec.Membership.EXTERNAL) {
            return backups.pass(cluster, source, rollId);
        }
        String request = restores.all().stream()
                .flatMap(restore -> BackupBeforeRestore.request(restore, cluster).stream())
                .min(Comparator.naturalOrder())
                .orElse(null);
        // A backup that began now would be cut off, or would prune by data that is being given up.
        return backups.pass(cluster, RestoreRecord.isStopping(cluster) ? null : source, rollId, request)
                .withRisks(unfinished(cluster).stream().toList());
    }

    private Optional<Risk> unfinished(EtcdCluster cluster) {
        return RestoreRecord.of(cluster)
                .filter(record -> record.stage() == RestoreRecord.Stage.SEEDING && !record.hasHolder(cluster, restores))
                .map(record -> new Risk(
                        "RestoreUnfinished",
                        "RestoreDeleted",
                        "EtcdRestore " + record.name() + " was deleted before it finished, so the old instances stay"
                                + " stopped and their disks are billed; apply it again to have them deleted"));
    }

    @Override
    public List<String> secretsInUse(EtcdCluster cluster) {
        return Optional.ofNullable(cluster.getSpec().backup())
                .map(backup -> backup.location().credentialsSecretName())
                .stream()
                .toList();
    }

    /** The backups that something is about to start from, which pruning must spare. */
    private static Stream<String> wanted(Store<EtcdRestore> restores, Store<EtcdCluster> clusters) {
        return Stream.concat(
                        restores.all().stream()
                                .filter(restore -> restore.getStatus().phase() != EtcdRestoreStatus.Phase.COMPLETED)
                                .map(restore -> restore.getSpec().snapshot()),
                        clusters.all().stream()
                                .filter(cluster -> cluster.getStatus().clusterID() == null)
                                .flatMap(cluster ->
                                        Stream.ofNullable(cluster.getSpec().initialSnapshot())))
                .map(SnapshotSource::label);
    }
}
