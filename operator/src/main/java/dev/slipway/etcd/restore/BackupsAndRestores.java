package dev.slipway.etcd.restore;

import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdRestore;
import dev.slipway.api.EtcdRestoreStatus;
import dev.slipway.api.Key;
import dev.slipway.api.SnapshotSource;
import dev.slipway.api.Verdict;
import dev.slipway.etcd.Safekeeping;
import dev.slipway.etcd.backup.BackupSurroundings;
import dev.slipway.etcd.backup.Backups;
import dev.slipway.etcd.backup.Source;
import dev.slipway.kube.Store;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Backups and restores, as a cluster's own controller sees them. */
public final class BackupsAndRestores implements Safekeeping {
    private final Store<EtcdCluster> clusters;
    private final Backups backups;
    private final Seeds seeds;

    public BackupsAndRestores(
            BackupSurroundings world, Store<EtcdCluster> clusters, Store<EtcdRestore> restores, Seeds seeds) {
        this.clusters = clusters;
        this.seeds = seeds;
        this.backups =
                new Backups(world, clusters, name -> wanted(restores, clusters).anyMatch(name.toString()::equals));
    }

    @Override
    public Optional<Verdict> halt(EtcdCluster cluster) {
        return RestoreRecord.of(cluster)
                .filter(record -> record.stage() == RestoreRecord.Stage.STOPPING)
                .map(record -> Verdict.waiting(
                        "Restoring",
                        "waiting for EtcdRestore " + record.name()
                                + " to stop the machines; if it was deleted, apply it or another again"));
    }

    @Override
    public Seed seed(EtcdCluster cluster) {
        return seeds.forBootstrap(cluster, () -> clusters.wake(Key.of(cluster)));
    }

    @Override
    public Backups.Report tend(EtcdCluster cluster, @Nullable Source source, @Nullable String rollId) {
        return backups.pass(cluster, source, rollId);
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
