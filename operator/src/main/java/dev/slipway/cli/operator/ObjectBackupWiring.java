package dev.slipway.cli.operator;

import dev.slipway.api.Cluster;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdMember;
import dev.slipway.api.EtcdRestore;
import dev.slipway.api.Host;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSet;
import dev.slipway.api.NodeClass;
import dev.slipway.cli.DefaultObjectStores;
import dev.slipway.cluster.objects.ObjectSet;
import dev.slipway.cluster.objects.ObjectSource;
import dev.slipway.etcd.backup.BackupContext;
import dev.slipway.etcd.backup.BackupException;
import dev.slipway.etcd.backup.ObjectBackups;
import dev.slipway.kube.Store;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Backs up the objects of an operator in a cluster. Those on a user's computer are half made or half restored. */
final class ObjectBackupWiring implements ObjectBackups.Source {
    private final Wiring wiring;
    private final Platform platform;
    private final ObjectSource source;
    private final ObjectBackups backups;

    ObjectBackupWiring(Wiring wiring, Platform platform, String installation) {
        this.wiring = wiring;
        this.platform = platform;
        Map<Class<?>, Store<? extends HasMetadata>> stores = Map.of(
                NodeClass.class, wiring.classes,
                Host.class, wiring.hosts,
                Cluster.class, wiring.clusters,
                EtcdCluster.class, wiring.etcd.clusters,
                EtcdMember.class, wiring.etcd.members,
                EtcdRestore.class, wiring.etcd.restores,
                MachineSet.class, wiring.sets,
                Machine.class, wiring.machines);
        source = ObjectSource.of(
                kind -> stores.containsKey(kind) ? stores.get(kind).all() : List.of(), platform.objects());
        // These have their own threads, so that they never wait behind a snapshot.
        var context = new BackupContext(
                installation,
                new DefaultObjectStores(),
                platform.objects(),
                platform.threads().executor("object backups", 4),
                platform.events(),
                platform.meters(),
                platform.clock());
        backups = new ObjectBackups(context, wiring.etcd.clusters, this);
        stores.values().forEach(store -> store.onChange(backups::changed));
        wiring.etcd.objectBackupRisks = backups::risks;
    }

    /** Call once the caches are full. */
    void start() {
        platform.threads().repeat("object backup schedule", Duration.ofSeconds(1), backups::tick);
    }

    @Override
    public void unlessHeld(String namespace, Runnable task) {
        platform.gate().run(namespace, task);
    }

    @Override
    public Optional<List<HasMetadata>> objectsOf(EtcdCluster etcd) {
        Key key = Key.of(etcd);
        boolean isHome = isSelfManaged(etcd);
        Optional<Cluster> cluster =
                wiring.clusters.get(key).filter(found -> found.getSpec().buildsControlPlane());
        // A deletion that is refused can last for weeks, in which the machines are still replaced.
        if (!isHome
                && (cluster.filter(Cluster::deletionHasBegun).isPresent()
                        || (etcd.isMarkedForDeletion() && !etcd.getSpec().deletionProtectionOrDefault()))) {
            return Optional.empty();
        }
        if (etcd.getSpec().controlPlane() != null && cluster.isEmpty()) {
            throw new BackupException("there is no Cluster " + key + "; apply it again");
        }
        return Optional.of(ObjectSet.ofCluster(source, key, isHome).objects());
    }

    @Override
    public boolean isSelfManaged(EtcdCluster etcd) {
        return wiring.targets.isHome(Key.of(etcd));
    }
}
