package dev.slipway.etcd.restore;

import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdClusterSpec;
import dev.slipway.api.EtcdRestore;
import dev.slipway.api.EtcdRestoreStatus;
import dev.slipway.api.Key;
import dev.slipway.api.ReadyState;
import dev.slipway.api.Risk;
import dev.slipway.api.SnapshotSource;
import dev.slipway.etcd.BackupHooks;
import dev.slipway.etcd.BackupHooks.InitialData;
import dev.slipway.etcd.backup.BackupContext;
import dev.slipway.etcd.backup.BackupSource;
import dev.slipway.etcd.backup.Backups;
import dev.slipway.etcd.restore.plan.BackupBeforeRestore;
import dev.slipway.etcd.restore.plan.RestoreRecord;
import dev.slipway.kube.Store;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

public final class BackupsAndRestores implements BackupHooks {
    private final Store<EtcdCluster> clusters;
    private final Store<EtcdRestore> restores;
    private final Backups backups;
    private final SnapshotVerifier snapshots;
    private final Function<EtcdCluster, List<Risk>> objectBackupRisks;

    /** @param objectBackupRisks those backups run apart from the controller, which alone writes the status */
    public BackupsAndRestores(
            BackupContext context,
            Store<EtcdCluster> clusters,
            Store<EtcdRestore> restores,
            SnapshotVerifier snapshots,
            Function<EtcdCluster, List<Risk>> objectBackupRisks) {
        this.objectBackupRisks = objectBackupRisks;
        this.clusters = clusters;
        this.restores = restores;
        this.snapshots = snapshots;
        this.backups = new Backups(
                context, clusters, name -> wanted(restores, clusters).anyMatch(name.toString()::equals));
        restores.onChange(restore ->
                clusters.wake(Key.of(restore).sibling(restore.getSpec().etcdClusterName())));
    }

    @Override
    public Optional<ReadyState> halt(EtcdCluster cluster) {
        return RestoreRecord.of(cluster)
                .filter(record -> record.stage() == RestoreRecord.Stage.STOPPING)
                .map(record -> record.hasHolder(cluster, restores::get)
                        ? ReadyState.waiting(
                                "Restoring", "waiting for EtcdRestore " + record.name() + " to stop the machines")
                        : ReadyState.stalled(
                                "RestoreAbandoned",
                                "EtcdRestore " + record.name() + " was deleted while it stopped the machines;"
                                        + " apply it again, or another for the same cluster ID"));
    }

    @Override
    public InitialData initialData(EtcdCluster cluster) {
        return snapshots.forBootstrap(cluster, () -> clusters.wake(Key.of(cluster)));
    }

    @Override
    public Backups.Report reconcileBackups(
            EtcdCluster cluster, @Nullable BackupSource source, @Nullable String rollId) {
        if (cluster.getSpec().membershipOrDefault() == EtcdClusterSpec.Membership.EXTERNAL) {
            return backups.reconcile(cluster, source, rollId, null);
        }
        String request = restores.all().stream()
                .flatMap(restore -> BackupBeforeRestore.request(restore, cluster).stream())
                .min(Comparator.naturalOrder())
                .orElse(null);
        // A backup that began now would be cut off, or would prune older ones in favour of data that is being replaced.
        return backups.reconcile(cluster, RestoreRecord.isStopping(cluster) ? null : source, rollId, request)
                .withRisks(unfinished(cluster).stream().toList())
                .withRisks(objectBackupRisks.apply(cluster));
    }

    private Optional<Risk> unfinished(EtcdCluster cluster) {
        return RestoreRecord.of(cluster)
                .filter(record ->
                        record.stage() == RestoreRecord.Stage.SEEDING && !record.hasHolder(cluster, restores::get))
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

    /** Pruning must spare the backups that a cluster is about to start from. */
    private static Stream<String> wanted(Store<EtcdRestore> restores, Store<EtcdCluster> clusters) {
        return Stream.concat(
                        restores.all().stream()
                                .filter(restore -> restore.getStatus().phase() != EtcdRestoreStatus.Phase.COMPLETED)
                                .map(restore -> restore.getSpec().snapshot()),
                        clusters.all().stream()
                                .filter(cluster -> cluster.getStatus().clusterID() == null)
                                .flatMap(cluster ->
                                        Stream.ofNullable(cluster.getSpec().initialSnapshot())))
                .map(SnapshotSource::backupNameOrFile);
    }
}
