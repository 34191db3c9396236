package dev.slipway.etcd.backup;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.api.BackupSpec;
import dev.slipway.api.BackupStatus;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.Exceptions;
import dev.slipway.api.Key;
import dev.slipway.api.Names;
import dev.slipway.api.Problem;
import dev.slipway.api.Risk;
import dev.slipway.cloud.BackgroundCall;
import dev.slipway.cloud.Backoff;
import dev.slipway.etcd.client.EtcdException;
import dev.slipway.kube.Events;
import dev.slipway.kube.Json;
import dev.slipway.kube.Store;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The part of an EtcdCluster's pass that keeps its backups. It never blocks: one job per cluster runs on the lane. */
public final class Backups {
    private static final Duration SURVEY_EVERY = Duration.ofHours(1);
    private static final Duration IDLE = Duration.ofMinutes(10);
    /** A new cluster's first backup is not reported as missing while it is under way, for this long. */
    private static final Duration FIRST_BACKUP_TAKES = Duration.ofMinutes(5);

    private static final Backoff RETRIES = new Backoff(Duration.ofSeconds(5), Duration.ofMinutes(5));

    private final String installation;
    private final Store<EtcdCluster> clusters;
    private final BackupJobs jobs;
    private final Executor lane;
    private final Events events;
    private final InstantSource clock;
    private final BackupMetrics metrics;
    private final Predicate<BackupName> inUse;
    private final Map<Key, Memory> memories = new ConcurrentHashMap<>();

    /**
     * @param holdsRoll what the roll waits for, until a backup for it exists
     * @param streamingFrom the client URL of the member that is sending a snapshot, or is about to
     */
    public record Report(
            @Nullable BackupStatus status,
            Optional<String> holdsRoll,
            Duration lookAgain,
            List<Risk> risks,
            Optional<String> streamingFrom) {
        public Report(@Nullable BackupStatus status, Optional<String> holdsRoll, Duration lookAgain) {
            this(status, holdsRoll, lookAgain, List.of(), Optional.empty());
        }

        public Report withRisks(List<Risk> more) {
            List<Risk> all = Stream.concat(risks.stream(), more.stream()).toList();
            return new Report(status, holdsRoll, lookAgain, all, streamingFrom);
        }
    }

    private static final class Memory {
        final BackgroundCall<BackupJobs.Outcome> call;
        BackupJobs.@Nullable Order attempted;
        volatile @Nullable String streamingFrom;
        Instant startedAt = Instant.EPOCH;

        Memory(InstantSource clock) {
            call = new BackgroundCall<>(clock);
        }
    }

    /** One pass's view of a cluster's job. It is read once: a job that ends meanwhile has made the plan out of date. */
    private static final class Turn {
        final EtcdCluster cluster;
        final BackupJobs.Order order;
        final Memory memory;
        final boolean beforeRestore;
        final BackgroundCall.State<BackupJobs.Outcome> state;

        /** Only of this same order: an edit is tried at once. */
        final @Nullable String failure;

        final Instant notBefore;

        /** Whether this pass has started a job. */
        boolean started;

        Turn(EtcdCluster cluster, BackupJobs.Order order, Memory memory, boolean beforeRestore) {
            this.beforeRestore = beforeRestore;
            this.cluster = cluster;
            this.order = order;
            this.memory = memory;
            state = memory.call.state();
            RuntimeException error = order.equals(memory.attempted) ? state.error() : null;
            failure = error == null ? null : describe(error);
            notBefore = error == null
                    ? Instant.EPOCH
                    : requireNonNull(state.finishedAt()).plus(RETRIES.after(state.failures()));
        }
    }

    /** @param inUse whether something is about to start from a backup */
    public Backups(BackupSurroundings world, Store<EtcdCluster> clusters, Predicate<BackupName> inUse) {
        this.installation = world.installation();
        this.clusters = clusters;
        this.jobs = new BackupJobs(world.archives(), world.objects(), world.clock());
        this.lane = world.lane();
        this.events = world.events();
        this.clock = world.clock();
        this.metrics = new BackupMetrics(world.meters(), clusters, clock);
        this.inUse = inUse;
        clusters.onChange(cluster -> {
            if (clusters.get(Key.of(cluster)).isEmpty()) {
                memories.remove(Key.of(cluster));
                metrics.forget(Key.of(cluster));
            }
        });
    }

    /**
     * @param source null when no member answers
     * @param roll the ID of the revision that the members are to be rolled to, if any
     */
    public Report pass(EtcdCluster cluster, @Nullable Source source, @Nullable String roll) {
        return pass(cluster, source, roll, null);
    }

    /** @param restoreRequest asks for a backup as the request annotation does, for a restore that waits for one */
    public Report pass(
            EtcdCluster cluster, @Nullable Source source, @Nullable String roll, @Nullable String restoreRequest) {
        Report report = advance(cluster, source, roll, restoreRequest);
        Optional<String> streamingFrom = Optional.ofNullable(memories.get(Key.of(cluster)))
                .filter(memory -> memory.call.state().running())
                .map(memory -> memory.streamingFrom);
        return new Report(report.status(), report.holdsRoll(), report.lookAgain(), report.risks(), streamingFrom);
    }

    private Report advance(
            EtcdCluster cluster, @Nullable Source source, @Nullable String roll, @Nullable String restoreRequest) {
        Key key = Key.of(cluster);
        BackupSpec spec = cluster.getSpec().backup();
        String clusterID =
                source != null ? source.clusterID() : cluster.getStatus().clusterID();
        if (spec == null) {
            metrics.forget(key);
            return new Report(null, Optional.empty(), IDLE)
                    .withRisks(clusterID == null ? List.of() : List.of(BackupRisks.NOT_CONFIGURED));
        }
        metrics.watch(key);
        if (clusterID == null) {
            return new Report(cluster.getStatus().backup(), hold(roll != null, null), IDLE)
                    .withRisks(BackupRisks.ofSpec(spec));
        }
        var order = new BackupJobs.Order(
                new Lineage(installation, key.namespace(), key.name(), clusterID),
                spec,
                restoreRequest != null ? restoreRequest : Names.annotation(cluster, Names.BACKUP_REQUEST));
        Memory memory = memories.computeIfAbsent(key, unused -> new Memory(clock));
        Turn turn = new Turn(cluster, order, memory, restoreRequest != null);
        BackupJobs.Outcome known = turn.state.result();
        Report report = known != null && known.order().isSamePlace(order)
                ? keep(turn, known, source, roll)
                : discover(turn, source, roll);
        return report.withRisks(lacksABackup(turn, report.status()) ? List.of(BackupRisks.NONE_TAKEN) : List.of())
                .withRisks(BackupRisks.ofLatest(cluster, spec, report.status(), clock.instant()))
                .withRisks(BackupRisks.ofSpec(spec));
    }

    /** Nothing is known to be due until the bucket has been read. */
    private Report discover(Turn turn, @Nullable Source source, @Nullable String roll) {
        Duration wait = start(turn, null, () -> jobs.survey(turn.order));
        BackupStatus before = turn.cluster.getStatus().backup();
        return new Report(
                        turn.failure == null ? before : failing(before, turn.failure),
                        hold(roll != null, turn.failure),
                        wait)
                .withRisks(obstacle(turn, source == null && turn.beforeRestore));
    }

    private Report keep(Turn turn, BackupJobs.Outcome known, @Nullable Source source, @Nullable String roll) {
        BackupJobs.Order order = turn.order;
        BackupSpec spec = order.spec();
        var seen = new BackupPlanner.Snapshot(
                known.latest(),
                BackupRules.schedule(spec).orElse(null),
                order.request(),
                roll,
                BackupRules.validRecipients(spec));
        Instant now = clock.instant();
        Instant due = BackupPlanner.dueAt(seen, source == null || source.quorum(), now)
                .orElse(Instant.MAX);
        boolean holdsRoll = BackupPlanner.holdsRoll(seen, now);
        Instant surveyAt = turn.state.dueAt(SURVEY_EVERY);
        Duration wait;
        if (source != null && !due.isAfter(now)) {
            boolean byDefault = spec.schedule() == null && !BackupPlanner.isRequested(seen) && !holdsRoll;
            var cause = new BackupJobs.Cause(roll, byDefault, turn.beforeRestore);
            Source watched = source.afterStreaming(() -> turn.memory.streamingFrom = null);
            wait = start(turn, source.url(), () -> take(turn.cluster, order, watched, cause));
        } else if (!surveyAt.isAfter(now)) {
            wait = start(turn, null, () -> jobs.survey(order).withWarning(known.warning()));
        } else {
            wait = Duration.between(now, due.isAfter(now) && due.isBefore(surveyAt) ? due : surveyAt);
        }

        boolean noSource = source == null && !due.isAfter(now);
        String trouble = Stream.of(
                        Problem.describe(BackupRules.check(spec)),
                        noSource ? BackupRisks.NO_SOURCE.message() : null,
                        turn.failure,
                        known.warning())
                .filter(text -> text != null && !text.isEmpty())
                .collect(Collectors.joining("; "));
        return new Report(status(seen, trouble.isEmpty() ? null : trouble), hold(holdsRoll, turn.failure), wait)
                .withRisks(obstacle(turn, noSource));
    }

    /** A restore goes on without a backup only for the first of these, so that one takes precedence. */
    private static List<Risk> obstacle(Turn turn, boolean noSource) {
        if (noSource) {
            return List.of(BackupRisks.NO_SOURCE);
        }
        return turn.failure == null ? List.of() : List.of(BackupRisks.failed(turn.failure));
    }

    private boolean lacksABackup(Turn turn, @Nullable BackupStatus status) {
        boolean underWay = turn.failure == null
                && (turn.state.running() || turn.started)
                && clock.instant().isBefore(turn.memory.startedAt.plus(FIRST_BACKUP_TAKES));
        return (status == null || status.lastBackupName() == null) && !underWay;
    }

    /** Returns how long to wait. A job wakes its cluster when it ends. */
    private Duration start(Turn turn, @Nullable String streamingFrom, Supplier<BackupJobs.Outcome> job) {
        if (turn.state.running() || Names.isSet(turn.cluster, Names.PAUSED)) {
            return IDLE;
        }
        if (turn.notBefore.isAfter(clock.instant())) {
            return Duration.between(clock.instant(), turn.notBefore);
        }
        turn.memory.attempted = turn.order;
        turn.memory.streamingFrom = streamingFrom;
        turn.memory.startedAt = clock.instant();
        turn.started = true;
        turn.memory.call.start(lane, job, () -> clusters.wake(Key.of(turn.cluster)));
        return IDLE;
    }

    private BackupJobs.Outcome take(
            EtcdCluster cluster, BackupJobs.Order order, Source source, BackupJobs.Cause cause) {
        Key key = Key.of(cluster);
        try {
            BackupJobs.Outcome outcome = jobs.take(order, source, cause, inUse);
            events.normal(
                    cluster,
                    "BackedUp",
                    order.spec().location().url()
                            + requireNonNull(outcome.latest()).name());
            return outcome;
        } catch (RuntimeException e) {
            metrics.failed(key);
            events.warning(cluster, "BackupFailed", describe(e));
            throw e;
        }
    }

    private static BackupStatus status(BackupPlanner.Snapshot seen, @Nullable String trouble) {
        Manifest latest = seen.latest();
        if (latest == null) {
            return new BackupStatus(null, null, null, null, null, null, trouble);
        }
        return new BackupStatus(
                latest.name().toString(),
                latest.takenAt().toString(),
                latest.snapshot().bytes(),
                latest.keys() != null,
                latest.request(),
                BackupPlanner.scheduledFor(seen).map(Instant::toString).orElse(null),
                trouble);
    }

    private static BackupStatus failing(@Nullable BackupStatus before, String failure) {
        return Json.edit(
                requireNonNullElse(before, new BackupStatus(null, null, null, null, null, null, null)),
                BackupStatus.class,
                status -> status.put("failureMessage", failure));
    }

    private static Optional<String> hold(boolean holds, @Nullable String failure) {
        String why = failure == null ? "" : ", which fails: " + failure + "; mend or remove spec.backup";
        return holds ? Optional.of("waiting for a backup before the roll" + why) : Optional.empty();
    }

    /** Without the backup's name, which differs at each try and would rewrite the status. */
    private static String describe(RuntimeException failure) {
        String words = Exceptions.describe(failure);
        return (failure instanceof EtcdException ? "etcd gave no snapshot: " : "")
                + words.replaceAll("-\\d{8}T\\d{6}Z-", "-TIME-");
    }
}
