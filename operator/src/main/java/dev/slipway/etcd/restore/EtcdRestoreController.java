package dev.slipway.etcd.restore;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.api.Condition;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdRestore;
import dev.slipway.api.EtcdRestoreStatus;
import dev.slipway.api.EtcdRestoreStatus.Phase;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.Names;
import dev.slipway.api.ReadyState;
import dev.slipway.api.Reason;
import dev.slipway.etcd.BackupHooks.InitialData;
import dev.slipway.etcd.backup.BackupContext;
import dev.slipway.etcd.plan.Ledger;
import dev.slipway.etcd.restore.plan.BackupBeforeRestore;
import dev.slipway.etcd.restore.plan.RestorePlanner;
import dev.slipway.etcd.restore.plan.RestorePlanner.Action;
import dev.slipway.etcd.restore.plan.RestorePlanner.RestorePlan;
import dev.slipway.etcd.restore.plan.RestorePlanner.RestoreStep;
import dev.slipway.etcd.restore.plan.RestorePlanner.Wait;
import dev.slipway.etcd.restore.plan.RestoreRecord;
import dev.slipway.kube.Controller;
import dev.slipway.kube.MergePatch;
import dev.slipway.kube.StaleException;
import dev.slipway.kube.Store;
import dev.slipway.pki.Digests;
import dev.slipway.pki.Entropy;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Takes {@link RestorePlanner}'s steps. It talks to the etcd controller only through annotations. */
public final class EtcdRestoreController implements Controller {
    private static final int STEPS_PER_RECONCILE = 16;
    private static final Duration RECHECK = Duration.ofSeconds(5);
    private static final Duration SETTLED = Duration.ofMinutes(10);
    private static final Set<Action> STOPS_THE_CLUSTER = Set.of(Action.CLAIM_CLUSTER, Action.RETIRE_MACHINE);

    private final Store<EtcdRestore> restores;
    private final Store<EtcdCluster> clusters;
    private final Store<Machine> machines;
    private final SnapshotVerifier snapshots;
    private final BackupContext context;
    private final Entropy entropy;
    private final Predicate<Key> isHome;

    public EtcdRestoreController(
            Store<EtcdRestore> restores,
            Store<EtcdCluster> clusters,
            Store<Machine> machines,
            SnapshotVerifier snapshots,
            BackupContext context,
            Entropy entropy,
            Predicate<Key> isHome) {
        this.restores = restores;
        this.clusters = clusters;
        this.machines = machines;
        this.snapshots = snapshots;
        this.context = context;
        this.entropy = entropy;
        this.isHome = isHome;
        clusters.onChange(cluster -> wakeAllIn(cluster.getMetadata().getNamespace()));
        machines.onChange(machine -> {
            if (Names.annotation(machine, Names.RETIRED) != null) {
                wakeAllIn(machine.getMetadata().getNamespace());
            }
        });
    }

    @Override
    public Duration reconcile(Key key) {
        for (int steps = 0; steps < STEPS_PER_RECONCILE; steps++) {
            EtcdRestore restore = restores.get(key).orElse(null);
            // The cluster remembers only its latest restore, and may be gone by now.
            if (restore == null
                    || restore.isMarkedForDeletion()
                    || restore.getStatus().phase() == Phase.COMPLETED
                    || wasRefusedAtHome(restore)) {
                return SETTLED;
            }
            Optional<Wait> wait;
            try {
                wait = advance(restore);
            } catch (InvalidInputException e) {
                wait = Optional.of(stay(restore, ReadyState.invalid(e.problems())));
            }
            if (wait.isPresent()) {
                report(restore, wait.get());
                return RECHECK;
            }
        }
        return Duration.ofMillis(100);
    }

    private Optional<Wait> advance(EtcdRestore restore) {
        Key clusterKey = Key.of(restore).sibling(restore.getSpec().etcdClusterName());
        EtcdCluster cluster = clusters.get(clusterKey).orElse(null);
        if (cluster == null) {
            return Optional.of(RestorePlanner.refuse(
                    "ClusterNotFound",
                    "spec.etcdClusterName: there is no EtcdCluster " + clusterKey
                            + "; to make one from a snapshot, give it spec.initialSnapshot"));
        }
        RestorePlan plan = RestorePlanner.next(observe(restore, cluster, machines.all()));
        if (plan instanceof RestoreStep step && step.action() == Action.RESET_LEDGER) {
            // The cache may lack a Machine, or still show one as stopped.
            plan = RestorePlanner.next(observe(restore, cluster, machines.live(clusterKey.namespace(), name -> true)));
        }
        if (plan instanceof RestoreStep step && STOPS_THE_CLUSTER.contains(step.action()) && isHome.test(clusterKey)) {
            return Optional.of(
                    RestorePlanner.refuse(
                            Reason.HOME_CLUSTER.value(),
                            "spec.etcdClusterName: the operator runs on EtcdCluster " + clusterKey.name()
                                    + ", and could not start it again once it had stopped it. Nothing was changed; delete this, and run slipway recover from outside"));
        }
        if (plan instanceof Wait wait) {
            return Optional.of(wait);
        }
        if (Names.isSet(restore, Names.PAUSED) || Names.isSet(cluster, Names.PAUSED)) {
            String message =
                    "waiting for the annotation " + Names.PAUSED + " to be removed from this and its EtcdCluster";
            return Optional.of(stay(restore, ReadyState.waiting(Reason.PAUSED, message)));
        }
        return take((RestoreStep) plan, restore, cluster);
    }

    /** This is final, or a forgotten restore would begin as soon as the objects were moved to another operator. */
    private static boolean wasRefusedAtHome(EtcdRestore restore) {
        return ReadyState.of(restore.getStatus().conditions())
                .filter(readyState -> readyState.is(Reason.HOME_CLUSTER))
                .isPresent();
    }

    private RestorePlanner.Input observe(EtcdRestore restore, EtcdCluster cluster, List<Machine> all) {
        Key key = Key.of(restore);
        Optional<RestoreRecord> record = RestoreRecord.of(cluster);
        return new RestorePlanner.Input(
                restore,
                cluster,
                Ledger.of(cluster).map(Ledger::clusterID).orElse(null),
                record.orElse(null),
                record.filter(held -> held.hasHolder(cluster, restores::get)).isPresent(),
                all.stream()
                        .filter(machine -> machine.getMetadata().getNamespace().equals(key.namespace())
                                && cluster.isParentOf(machine))
                        .toList());
    }

    private Optional<Wait> claim(EtcdRestore restore, EtcdCluster cluster, RestoreRecord record) {
        Optional<Key> missing = cluster.keySecrets().stream()
                .filter(key -> context.objects().secret(key).isEmpty())
                .findFirst();
        if (missing.isPresent()) {
            return Optional.of(RestorePlanner.refuse(
                    "KeysMissing",
                    "the Secret " + missing.get().name() + " is gone, and a restore makes no new keys;"
                            + " apply the keys.json that slipway backup fetch --identity writes"));
        }
        // An unclaimed instance may run an old member, which the restore could not stop.
        Optional<ReadyState> unclaimed = ReadyState.of(cluster.getStatus().conditions())
                .filter(readyState -> readyState.is(Reason.UNCLAIMED_INSTANCES));
        if (unclaimed.isPresent()) {
            return Optional.of(new Wait(Phase.PENDING, unclaimed.get(), null));
        }
        Runnable wake = () -> restores.wake(Key.of(restore));
        InitialData data = snapshots.prepare(cluster, record.spec().snapshot(), "spec.snapshot", wake);
        Instant now = context.clock().instant();
        Optional<ReadyState> waiting =
                Optional.ofNullable(data.waiting()).or(() -> BackupBeforeRestore.awaited(restore, cluster, now));
        if (waiting.isPresent()) {
            return Optional.of(new Wait(Phase.PENDING, waiting.get(), null));
        }
        clusters.patch(cluster, record.patch());
        String stopping =
                "the snapshot is whole; stopping cluster " + record.spec().replacesClusterID();
        BackupBeforeRestore.taken(restore, cluster)
                .ifPresentOrElse(
                        name -> context.events().normal(restore, "Verified", stopping + ", whose data is in " + name),
                        () -> context.events()
                                .warning(restore, "NotBackedUp", stopping + " without a new backup of it"));
        return Optional.empty();
    }

    /** This is a switch expression so that a new action does not compile until it has a case. */
    private Optional<Wait> take(RestoreStep step, EtcdRestore restore, EtcdCluster cluster) {
        return switch (step.action()) {
            case CLAIM_CLUSTER -> claim(restore, cluster, step.record());
            case RETIRE_MACHINE -> {
                // No lock on the cluster covers this write, and a stale cache could have it stop the restored cluster.
                requireCurrent(cluster);
                var patch = new MergePatch()
                        .annotation(Names.RETIRED, restore.getSpec().replacesClusterID());
                machines.patch(requireNonNull(step.machine()), patch.annotation(Names.STOP, "true"));
                yield Optional.empty();
            }
            case RESET_LEDGER -> {
                // etcd derives the cluster's ID from the token.
                Ledger fresh = Ledger.restarted(cluster, Digests.base36(entropy.bytes(16), 16));
                clusters.patch(cluster, fresh.writeTo(step.record().patch()));
                context.events().normal(restore, "Stopped", "the old instances are off; starting from the snapshot");
                yield Optional.empty();
            }
            case SAVE_RECORD -> {
                clusters.patch(cluster, step.record().patch());
                yield Optional.empty();
            }
            case DELETE_MACHINE -> {
                Machine machine = requireNonNull(step.machine());
                if (Names.annotation(machine, Names.ETCD_HOOK) != null) {
                    machines.patch(machine, new MergePatch().annotation(Names.ETCD_HOOK, null));
                }
                machines.delete(machine);
                yield Optional.empty();
            }
        };
    }

    private void requireCurrent(EtcdCluster cached) {
        if (!clusters.live(Key.of(cached)).flatMap(RestoreRecord::of).equals(RestoreRecord.of(cached))) {
            throw new StaleException(Key.of(cached) + " has changed");
        }
    }

    private static Wait stay(EtcdRestore restore, ReadyState readyState) {
        EtcdRestoreStatus status = restore.getStatus();
        return new Wait(requireNonNullElse(status.phase(), Phase.PENDING), readyState, status.clusterID());
    }

    private void report(EtcdRestore restore, Wait wait) {
        long generation = restore.getMetadata().getGeneration();
        ReadyState readyState = wait.readyState();
        Instant now = context.clock().instant();
        List<Condition> conditions = readyState.toConditions(restore.getStatus().conditions(), generation, now);
        var status = new EtcdRestoreStatus(generation, conditions, wait.phase(), wait.clusterID());
        if (status.equals(restore.getStatus())) {
            return;
        }
        restores.writeStatus(restore, status);
        if (readyState.state() == ReadyState.State.STALLED) {
            context.events().warning(restore, readyState.reason(), readyState.message());
        } else if (readyState.state() == ReadyState.State.READY) {
            context.events().normal(restore, readyState.reason(), readyState.message());
        }
    }

    private void wakeAllIn(String namespace) {
        restores.all().stream()
                .map(Key::of)
                .filter(key -> key.namespace().equals(namespace))
                .forEach(restores::wake);
    }
}
