package dev.slipway.etcd.backup;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.api.BackupSpec;
import dev.slipway.api.BackupStatus;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.ExceptionMessages;
import dev.slipway.api.Key;
import dev.slipway.api.Names;
import dev.slipway.api.Problem;
import dev.slipway.api.Risk;
import dev.slipway.etcd.backup.BackupJobs.Cause;
import dev.slipway.etcd.backup.BackupJobs.Job;
import dev.slipway.etcd.backup.BackupJobs.JobResult;
import dev.slipway.etcd.backup.plan.BackupPlanner;
import dev.slipway.etcd.backup.plan.BackupRisks;
import dev.slipway.etcd.backup.plan.BackupValidation;
import dev.slipway.etcd.client.EtcdException;
import dev.slipway.kube.ConfigObjects;
import dev.slipway.kube.Json;
import dev.slipway.kube.Store;
import dev.slipway.kube.async.BackgroundCall;
import dev.slipway.kube.async.Backoff;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Starts an EtcdCluster's backups when they are due. It never blocks, and runs one job per cluster at a time. */
public final class Backups {
    private static final Duration LIST_EVERY = Duration.ofHours(1);
    private static final Duration IDLE = Duration.ofMinutes(10);
    /** A new cluster's first backup may run for this long before it is reported as missing. */
    private static final Duration FIRST_BACKUP_TAKES = Duration.ofMinutes(5);

    private static final Backoff RETRIES = new Backoff(Duration.ofSeconds(5), Duration.ofMinutes(5));

    private final BackupContext context;
    private final Store<EtcdCluster> clusters;
    private final BackupJobs jobs;

    private final InstantSource clock;
    private final BackupMetrics metrics;
    private final Predicate<BackupName> inUse;
    private final Map<Key, JobMemory> memories = new ConcurrentHashMap<>();

    /**
     * @param holdsRoll what the roll waits for, until a backup for it exists
     * @param streamingFrom the client URL of the member that is sending a snapshot, or is about to
     */
    public record Report(
            @Nullable BackupStatus status,
            Optional<String> holdsRoll,
            Duration recheckAfter,
            List<Risk> risks,
            Optional<String> streamingFrom) {
        public static final Report NONE = new Report(null, Optional.empty(), IDLE, List.of(), Optional.empty());

        public Report withRisks(List<Risk> more) {
            List<Risk> all = Stream.concat(risks.stream(), more.stream()).toList();
            return new Report(status, holdsRoll, recheckAfter, all, streamingFrom);
        }
    }

    private static final class JobMemory {
        final BackgroundCall<JobResult> call;

        @Nullable
        Job attempted;

        volatile @Nullable String streamingFrom;
        Instant startedAt = Instant.EPOCH;

        JobMemory(InstantSource clock) {
            call = new BackgroundCall<>(clock);
        }
    }

    /** A reconcile reads the job's state only once, because a job that ends meanwhile makes the plan out of date. */
    private static final class JobView {
        final EtcdCluster cluster;
        final Job job;
        final JobMemory memory;
        final boolean beforeRestore;
        final BackgroundCall.State<JobResult> state;

        /** Only a failure of this same job counts, so that an edit is tried at once. */
        final @Nullable String failure;

        final Instant notBefore;

        boolean started;

        JobView(EtcdCluster cluster, Job job, JobMemory memory, boolean beforeRestore) {
            this.beforeRestore = beforeRestore;
            this.cluster = cluster;
            this.job = job;
            this.memory = memory;
            state = memory.call.state();
            RuntimeException error = job.equals(memory.attempted) ? state.error() : null;
            failure = error == null ? null : describe(error);
            notBefore = error == null
                    ? Instant.EPOCH
                    : requireNonNull(state.finishedAt()).plus(RETRIES.after(state.failures()));
        }
    }

    /** @param inUse whether a cluster is about to start from a backup */
    public Backups(BackupContext context, Store<EtcdCluster> clusters, Predicate<BackupName> inUse) {
        this.context = context;
        this.clusters = clusters;
        this.jobs = new BackupJobs(context);

        this.clock = context.clock();
        this.metrics = new BackupMetrics(context.meters(), clusters, clock);
        this.inUse = inUse;
        clusters.onChange(cluster -> {
            if (clusters.get(Key.of(cluster)).isEmpty()) {
                memories.remove(Key.of(cluster));
                metrics.forget(Key.of(cluster));
            }
        });
    }

    /** @param restoreRequest asks for a backup as the request annotation does, for a restore that waits for one */
    public Report reconcile(
            EtcdCluster cluster,
            @Nullable BackupSource source,
            @Nullable String roll,
            @Nullable String restoreRequest) {
        Key key = Key.of(cluster);
        BackupSpec spec = cluster.getSpec().backup();
        String clusterID =
                source != null ? source.clusterID() : cluster.getStatus().clusterID();
        if (spec == null) {
            metrics.forget(key);
            return report(
                    key,
                    null,
                    Optional.empty(),
                    IDLE,
                    clusterID == null ? List.of() : List.of(BackupRisks.NOT_CONFIGURED));
        }
        metrics.watch(key);
        if (clusterID == null) {
            return report(key, cluster.getStatus().backup(), hold(roll != null, null), IDLE, BackupRisks.ofSpec(spec));
        }
        var job = new Job(
                new Lineage(context.installation(), key.namespace(), key.name(), clusterID),
                spec,
                restoreRequest != null ? restoreRequest : Names.annotation(cluster, Names.BACKUP_REQUEST));
        JobMemory memory = memories.computeIfAbsent(key, unused -> new JobMemory(clock));
        JobView view = new JobView(cluster, job, memory, restoreRequest != null);
        JobResult known = view.state.result();
        Report report = known != null && known.job().isSamePlace(job)
                ? takeIfDue(view, known, source, roll)
                : findLatest(view, source, roll);
        return report.withRisks(lacksABackup(view, report.status()) ? List.of(BackupRisks.NONE_TAKEN) : List.of())
                .withRisks(BackupRisks.ofLatest(cluster, spec, report.status(), clock.instant()))
                .withRisks(BackupRisks.ofSpec(spec));
    }

    /** Takes one backup on the caller's thread, for a command that runs no etcd controller. It prunes nothing. */
    public static Manifest takeNow(
            Archive archive,
            Lineage lineage,
            BackupSpec spec,
            BackupSource source,
            ConfigObjects objects,
            InstantSource clock) {
        return BackupJobs.add(
                archive, new Job(lineage, spec, null), source, new Cause(null, false, true), objects, clock);
    }

    /** Nothing is known to be due until the bucket has been read. */
    private Report findLatest(JobView view, @Nullable BackupSource source, @Nullable String roll) {
        Duration wait = start(view, null, () -> jobs.findLatest(view.job));
        BackupStatus before = view.cluster.getStatus().backup();
        BackupStatus status = view.failure == null ? before : failing(before, view.failure);
        List<Risk> risks = obstacle(view, source == null && view.beforeRestore);
        return report(Key.of(view.cluster), status, hold(roll != null, view.failure), wait, risks);
    }

    private Report takeIfDue(JobView view, JobResult known, @Nullable BackupSource source, @Nullable String roll) {
        Job job = view.job;
        BackupSpec spec = job.spec();
        var input = new BackupPlanner.Input(
                known.latest(),
                BackupValidation.schedule(spec).orElse(null),
                job.request(),
                roll,
                BackupValidation.validRecipients(spec));
        Instant now = clock.instant();
        Instant due = BackupPlanner.dueAt(input, source == null || source.quorum(), now)
                .orElse(Instant.MAX);
        boolean holdsRoll = BackupPlanner.holdsRoll(input, now);
        Instant listAt = view.state.dueAt(LIST_EVERY);
        Duration wait;
        if (source != null && !due.isAfter(now)) {
            boolean byDefault = spec.schedule() == null && !BackupPlanner.isRequested(input) && !holdsRoll;
            var cause = new Cause(roll, byDefault, view.beforeRestore);
            BackupSource watched = source.afterStreaming(() -> view.memory.streamingFrom = null);
            wait = start(view, source.url(), () -> take(view.cluster, job, watched, cause));
        } else if (!listAt.isAfter(now)) {
            wait = start(view, null, () -> jobs.findLatest(job).withWarning(known.warning()));
        } else {
            wait = Duration.between(now, due.isAfter(now) && due.isBefore(listAt) ? due : listAt);
        }

        boolean noSource = source == null && !due.isAfter(now);
        String trouble = Stream.of(
                        Problem.describe(BackupValidation.check(spec)),
                        noSource ? BackupRisks.NO_SOURCE.message() : null,
                        view.failure,
                        known.warning())
                .filter(text -> text != null && !text.isEmpty())
                .collect(Collectors.joining("; "));
        BackupStatus status = status(input, trouble.isEmpty() ? null : trouble);
        return report(Key.of(view.cluster), status, hold(holdsRoll, view.failure), wait, obstacle(view, noSource));
    }

    private Report report(
            Key key, @Nullable BackupStatus status, Optional<String> holdsRoll, Duration wait, List<Risk> risks) {
        Optional<String> streamingFrom = Optional.ofNullable(memories.get(key))
                .filter(memory -> memory.call.state().running())
                .map(memory -> memory.streamingFrom);
        return new Report(status, holdsRoll, wait, risks, streamingFrom);
    }

    /** A restore goes on without a backup only if no member can give one, so that risk takes precedence. */
    private static List<Risk> obstacle(JobView view, boolean noSource) {
        if (noSource) {
            return List.of(BackupRisks.NO_SOURCE);
        }
        return view.failure == null ? List.of() : List.of(BackupRisks.failed(view.failure));
    }

    private boolean lacksABackup(JobView view, @Nullable BackupStatus status) {
        boolean underWay = view.failure == null
                && (view.state.running() || view.started)
                && clock.instant().isBefore(view.memory.startedAt.plus(FIRST_BACKUP_TAKES));
        return (status == null || status.lastBackupName() == null) && !underWay;
    }

    private Duration start(JobView view, @Nullable String streamingFrom, Supplier<JobResult> work) {
        if (view.state.running() || Names.isSet(view.cluster, Names.PAUSED)) {
            return IDLE;
        }
        if (view.notBefore.isAfter(clock.instant())) {
            return Duration.between(clock.instant(), view.notBefore);
        }
        view.memory.attempted = view.job;
        view.memory.streamingFrom = streamingFrom;
        view.memory.startedAt = clock.instant();
        view.started = true;
        view.memory.call.start(context.executor(), work, () -> clusters.wake(Key.of(view.cluster)));
        return IDLE;
    }

    private JobResult take(EtcdCluster cluster, Job job, BackupSource source, Cause cause) {
        try {
            JobResult result = jobs.take(job, source, cause, inUse);
            String url = job.spec().location().url()
                    + requireNonNull(result.latest()).name();
            context.events().normal(cluster, "BackedUp", url);
            return result;
        } catch (RuntimeException e) {
            metrics.failed(Key.of(cluster));
            context.events().warning(cluster, "BackupFailed", describe(e));
            throw e;
        }
    }

    private static BackupStatus status(BackupPlanner.Input input, @Nullable String trouble) {
        Manifest latest = input.latest();
        if (latest == null) {
            return new BackupStatus(null, null, null, null, null, null, trouble);
        }
        return new BackupStatus(
                latest.name().toString(),
                latest.takenAt().toString(),
                latest.snapshot().bytes(),
                latest.keys() != null,
                latest.request(),
                BackupPlanner.scheduledFor(input).map(Instant::toString).orElse(null),
                trouble);
    }

    private static BackupStatus failing(@Nullable BackupStatus before, String failure) {
        return Json.edit(
                requireNonNullElse(before, new BackupStatus(null, null, null, null, null, null, null)),
                BackupStatus.class,
                status -> status.put("failureMessage", failure));
    }

    private static Optional<String> hold(boolean holds, @Nullable String failure) {
        String why = failure == null ? "" : ", which fails: " + failure + "; correct or remove spec.backup";
        return holds ? Optional.of("waiting for a backup before the roll" + why) : Optional.empty();
    }

    /** The time in a backup's name is masked, because it differs at each try and would rewrite the status. */
    static String describe(RuntimeException failure) {
        String words = ExceptionMessages.describe(failure);
        return (failure instanceof EtcdException ? "etcd gave no snapshot: " : "")
                + words.replaceAll("-\\d{8}T\\d{6}Z-", "-TIME-");
    }
}
