package dev.slipway.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.BackupStatus;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdClusterStatus;
import dev.slipway.api.Key;
import dev.slipway.api.Names;
import dev.slipway.etcd.backup.BackupContext;
import dev.slipway.etcd.backup.BackupSource;
import dev.slipway.etcd.backup.Backups;
import dev.slipway.etcd.backup.ObjectBackups;
import dev.slipway.etcd.plan.Ledger;
import dev.slipway.kube.Events;
import dev.slipway.kube.Json;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** The real {@link Backups} for one cluster, with a stand-in for the controller that calls it. */
public final class BackupSimulation implements Events {
    private Instant now = Instant.parse("2026-03-02T12:10:00Z");
    public final InstantSource clock = () -> now;
    public final Effects effects = new Effects();
    public final Table<EtcdCluster> clusters = new Table<>(EtcdCluster.class, clock);
    public final MemoryCluster cluster = new MemoryCluster(effects, clock);
    public final MemoryBucket bucket = new MemoryBucket(effects);
    public final Set<String> inUse = new HashSet<>();
    public MeterRegistry meters;
    public BackupSource source = source("c1", true);
    public String roll;
    public Backups.Report report;
    public ObjectBackups objectBackups;
    /** These are backed up with the EtcdCluster and its CA, once it has a ledger. */
    public final List<HasMetadata> otherObjects = new ArrayList<>();

    public boolean held;
    public boolean selfManaged;

    private final String installation;
    private final Deque<Runnable> jobs = new ArrayDeque<>();
    private BooleanSupplier worker;

    /** @param backup more fields of spec.backup */
    public BackupSimulation(String backup) {
        this("test", backup);
    }

    public BackupSimulation(String installation, String backup) {
        this.installation = installation;
        clusters.create(Yaml.read(EtcdCluster.class, """
                metadata: {name: main, namespace: default}
                spec: {backup: {s3: {bucket: backups, prefix: main}, %s}}
                """.formatted(backup)));
        cluster.secrets.create(Yaml.read(Secret.class, """
                metadata: {name: main-etcd-ca, namespace: default, ownerReferences: [{uid: u}]}
                data: {tls.key: dGhlIGtleQ==}
                """));
        restart();
    }

    public static BackupSource source(String clusterID, boolean quorum) {
        return new BackupSource(
                "url",
                clusterID,
                "3.5.16",
                7,
                quorum,
                out -> out.write(SnapshotFiles.of(clusterID)),
                List.of("main-etcd-ca"));
    }

    public void restart() {
        jobs.clear();
        effects.process.end();
        effects.process = new SimulatedOperator(effects);
        meters = new SimpleMeterRegistry();
        var store = new MemoryStore<>(clusters, effects, clock);
        var context = new BackupContext(installation, bucket, cluster, jobs::add, this, meters, clock);
        var backups = new Backups(context, store, name -> inUse.contains(name.toString()));
        objectBackups = new ObjectBackups(context, store, new Source());
        store.onChange(objectBackups::changed);
        worker = () -> store.work(key -> {
            EtcdCluster seen = store.get(key).orElseThrow();
            report = backups.reconcile(seen, source, roll, null);
            EtcdClusterStatus status = Json.edit(seen.getStatus(), EtcdClusterStatus.class, tree -> {
                tree.set("backup", Json.tree(report.status()));
                if (source != null) {
                    tree.put("clusterID", source.clusterID());
                }
            });
            if (!status.equals(seen.getStatus())) {
                store.writeStatus(seen, status);
            }
            return report.recheckAfter();
        });
    }

    /** Gives the EtcdCluster the ledger of a cluster that has served, so that its objects are backed up. */
    public void setClusterID(String id) {
        Ledger ledger = Ledger.ofOneThatRan(Key.of(clusters.get("main"))).withClusterId(id);
        annotate(Names.ETCD_LEDGER, Json.write(ledger));
    }

    public void annotate(String name, String value) {
        clusters.edit("main", "metadata: {annotations: {%s: %s}}".formatted(name, Json.tree(value)));
    }

    public void request(String value) {
        clusters.edit("main", "metadata: {annotations: {slipway.dev/backup-request: '%s'}}".formatted(value));
        run(Duration.ofSeconds(2));
    }

    public BackupStatus status() {
        return clusters.get("main").getStatus().backup();
    }

    public void pause(Duration time) {
        now = now.plus(time);
        restart();
    }

    public void run(Duration time) {
        clusters.edit("main", "{}");
        for (Instant end = now.plus(time); now.isBefore(end); now = now.plusSeconds(1)) {
            try {
                objectBackups.tick();
                for (int reconciles = 0; worker.getAsBoolean() || !jobs.isEmpty(); reconciles++) {
                    assertThat(reconciles).as("the pass spins").isLessThan(20);
                    Optional.ofNullable(jobs.poll()).ifPresent(Runnable::run);
                }
            } catch (Effects.Crash crash) {
                restart();
            }
        }
    }

    @Override
    public void normal(HasMetadata object, String reason, String message) {}

    @Override
    public void warning(HasMetadata object, String reason, String message) {}

    private final class Source implements ObjectBackups.Source {
        @Override
        public void unlessHeld(String namespace, Runnable task) {
            if (!held) {
                task.run();
            }
        }

        @Override
        public Optional<List<HasMetadata>> objectsOf(EtcdCluster etcd) {
            List<HasMetadata> objects = new ArrayList<>(List.of(etcd));
            objects.addAll(cluster.secrets.all());
            objects.addAll(otherObjects);
            return Optional.of(objects);
        }

        @Override
        public boolean isSelfManaged(EtcdCluster etcd) {
            return selfManaged;
        }
    }
}
