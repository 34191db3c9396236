package dev.slipway.etcd.backup;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.api.BackupSpec;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdClusterSpec;
import dev.slipway.api.Formats;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import dev.slipway.api.Names;
import dev.slipway.api.Risk;
import dev.slipway.etcd.backup.plan.BackupValidation;
import dev.slipway.etcd.plan.Ledger;
import dev.slipway.etcd.restore.plan.RestoreRecord;
import dev.slipway.kube.MergePatch;
import dev.slipway.kube.StaleException;
import dev.slipway.kube.Store;
import dev.slipway.kube.async.BackgroundCall;
import dev.slipway.kube.async.Backoff;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Backs up Slipway's own objects for each EtcdCluster that has {@code keyRecipients}, soon after they change.
 *
 * <p>The time of each backup is written to the EtcdCluster before the backup itself. So a newer backup in the bucket
 * shows that these objects were rolled back, or that another operator has them now, and nothing is written over it.
 */
public final class ObjectBackups {
    /** On an EtcdCluster, this is the time of the last backup of its objects that was begun. */
    public static final String BACKED_UP_AT = "slipway.dev/objects-backed-up-at";

    private static final String FAILING = "ObjectBackupFailing";
    private static final Duration AT_MOST_EVERY = Duration.ofSeconds(10);
    /** Secrets, ConfigMaps and the bucket are not watched. */
    private static final Duration AT_LEAST_EVERY = Duration.ofMinutes(5);

    private static final Backoff RETRIES = new Backoff(Duration.ofSeconds(5), Duration.ofMinutes(5));

    private final BackupContext context;
    private final Store<EtcdCluster> clusters;
    private final Source source;
    private final Map<Key, Memory> memories = new ConcurrentHashMap<>();

    /** What the layers above know about an EtcdCluster. */
    public interface Source {
        /** Runs the task unless the operator may not act in the namespace, and keeps a hold waiting meanwhile. */
        void unlessHeld(String namespace, Runnable task);

        /** Returns the objects in a stable order, or nothing while they are really being deleted. */
        Optional<List<HasMetadata>> objectsOf(EtcdCluster cluster);

        boolean isSelfManaged(EtcdCluster cluster);
    }

    /** The objects are those in the caches, and not copies. */
    record Content(List<HasMetadata> objects, boolean selfManaged, List<String> recipients, String digest) {}

    private record Observation(EtcdCluster cluster, Lineage lineage, BackupSpec spec, Content content) {}

    /** @param digest of the objects that the bucket is known to have */
    private record Result(@Nullable String digest, Instant bucketReadAt, List<Risk> risks) {
        static final Result NONE = new Result(null, Instant.EPOCH, List.of());
    }

    private static final class Memory {
        final BackgroundCall<Result> call;
        volatile boolean changed = true;

        Memory(InstantSource clock) {
            call = new BackgroundCall<>(clock);
        }
    }

    public ObjectBackups(BackupContext context, Store<EtcdCluster> clusters, Source source) {
        this.context = context;
        this.clusters = clusters;
        this.source = source;
    }

    /** Call this for each change of any of Slipway's objects. */
    public void changed(HasMetadata object) {
        memories.forEach((key, memory) -> {
            if (key.namespace().equals(object.getMetadata().getNamespace())) {
                memory.changed = true;
            }
        });
    }

    /** Call this every second or so, from one thread. It never blocks. */
    public void tick() {
        Set<Key> wanted = clusters.all().stream()
                .filter(ObjectBackups::wantsBackups)
                .map(Key::of)
                .collect(Collectors.toSet());
        memories.entrySet()
                .removeIf(entry -> !wanted.contains(entry.getKey())
                        && !entry.getValue().call.state().running());
        for (Key key : wanted) {
            Memory memory = memories.computeIfAbsent(key, unused -> new Memory(context.clock()));
            BackgroundCall.State<Result> state = memory.call.state();
            Duration pause = state.error() != null
                    ? RETRIES.after(state.failures())
                    : memory.changed ? AT_MOST_EVERY : AT_LEAST_EVERY;
            Instant finishedAt = requireNonNullElse(state.finishedAt(), Instant.EPOCH);
            if (!state.running() && !context.clock().instant().isBefore(finishedAt.plus(pause))) {
                memory.changed = false;
                List<Risk> before = risks(state);
                memory.call.start(context.executor(), () -> check(key, memory), () -> {
                    if (!risks(memory.call.state()).equals(before)) {
                        clusters.wake(key);
                    }
                });
            }
        }
    }

    public List<Risk> risks(EtcdCluster cluster) {
        Memory memory = memories.get(Key.of(cluster));
        if (!wantsBackups(cluster)) {
            return List.of();
        }
        // A restarted operator keeps the last one's condition until it has looked for itself.
        return memory == null || memory.call.state().finishedAt() == null
                ? Risk.of(cluster.getStatus().conditions()).stream()
                        .filter(risk -> risk.type().equals(FAILING))
                        .toList()
                : risks(memory.call.state());
    }

    private static List<Risk> risks(BackgroundCall.State<Result> state) {
        RuntimeException error = state.error();
        return error == null
                ? requireNonNullElse(state.result(), Result.NONE).risks()
                : List.of(new Risk(
                        FAILING,
                        "BackupFailed",
                        "Slipway's own objects are not backed up: " + Backups.describe(error)));
    }

    private static boolean wantsBackups(EtcdCluster cluster) {
        EtcdClusterSpec spec = cluster.getSpec();
        return spec != null
                && spec.backup() != null
                && !spec.backup().keyRecipients().isEmpty()
                && spec.membershipOrDefault() != EtcdClusterSpec.Membership.EXTERNAL;
    }

    private Result check(Key key, Memory memory) {
        Result last = requireNonNullElse(memory.call.state().result(), Result.NONE);
        Instant now = context.clock().instant();
        Observation seen = observe(key, observation -> {}).orElse(null);
        if (seen == null) {
            memory.changed = true;
            return last;
        }
        if (seen.content().digest().equals(last.digest())
                && now.isBefore(last.bucketReadAt().plus(AT_LEAST_EVERY))) {
            return last;
        }
        try (Archive archive =
                context.archives().open(key.namespace(), seen.spec().location(), "spec.backup")) {
            Optional<ObjectManifest> latest = archive.objects().latest(seen.lineage());
            if (latest.filter(found -> found.digest().equals(seen.content().digest()))
                    .isPresent()) {
                return new Result(seen.content().digest(), now, List.of());
            }
            if (latest.filter(found -> isNewer(found, seen)).isPresent()) {
                return new Result(null, now, List.of(outdated(latest.get())));
            }
            // Names count in seconds, and must sort after those that an operator with another clock wrote.
            Instant takenAt = latest.map(found -> found.takenAt().plusSeconds(1))
                    .filter(now::isBefore)
                    .orElse(now.truncatedTo(ChronoUnit.SECONDS));
            return take(archive.objects(), seen, takenAt)
                    .map(manifest -> new Result(manifest.digest(), now, List.of()))
                    .orElseGet(() -> {
                        memory.changed = true;
                        return last;
                    });
        }
    }

    /** The objects are read again, because a hold may have come and gone while the bucket was read. */
    private Optional<ObjectManifest> take(ObjectArchive archive, Observation checked, Instant takenAt) {
        Optional<ObjectManifest> taken = observe(Key.of(checked.cluster()), current -> {
                    if (!current.lineage().equals(checked.lineage())
                            || !current.spec().equals(checked.spec())
                            || !backedUpAt(current.cluster()).equals(backedUpAt(checked.cluster()))) {
                        throw new StaleException("the EtcdCluster has changed");
                    }
                    clusters.patch(current.cluster(), new MergePatch().annotation(BACKED_UP_AT, takenAt.toString()));
                })
                .map(current -> archive.add(current.lineage(), takenAt, current.content()));
        // With a mistyped recipient, the older backups may be the only ones that somebody can open.
        if (BackupValidation.checkRecipients(checked.spec()).isEmpty()) {
            taken.ifPresent(archive::prune);
        }
        return taken;
    }

    /** Returns nothing while the objects are held, or describe no cluster that has settled on its data. */
    private Optional<Observation> observe(Key key, Consumer<Observation> beforeAnyHold) {
        var found = new AtomicReference<@Nullable Observation>();
        try {
            source.unlessHeld(
                    key.namespace(),
                    () -> clusters.get(key)
                            .filter(cluster -> wantsBackups(cluster) && !isRestoring(cluster))
                            .flatMap(this::observe)
                            .ifPresent(observation -> {
                                beforeAnyHold.accept(observation);
                                found.set(observation);
                            }));
        } catch (StaleException e) {
            return Optional.empty();
        }
        return Optional.ofNullable(found.get());
    }

    private Optional<Observation> observe(EtcdCluster cluster) {
        Key key = Key.of(cluster);
        BackupSpec spec = requireNonNull(cluster.getSpec().backup());
        List<String> recipients = BackupValidation.validRecipients(spec);
        if (recipients.isEmpty()) {
            throw new InvalidInputException(BackupValidation.checkRecipients(spec));
        }
        return Ledger.of(cluster)
                .map(Ledger::clusterID)
                .flatMap(id -> source.objectsOf(cluster).map(objects -> {
                    requireKeys(cluster, objects);
                    boolean selfManaged = source.isSelfManaged(cluster);
                    return new Observation(
                            cluster,
                            new Lineage(context.installation(), key.namespace(), key.name(), id),
                            spec,
                            new Content(objects, selfManaged, recipients, ObjectDigest.of(objects, selfManaged)));
                }));
    }

    /** Backups without the keys would push out those that have them. */
    private static void requireKeys(EtcdCluster cluster, List<HasMetadata> objects) {
        for (Key key : cluster.keySecrets()) {
            if (objects.stream().noneMatch(object -> object instanceof Secret && key.equals(Key.of(object)))) {
                throw new BackupException("there is no Secret " + key + "; put it back");
            }
        }
    }

    private static boolean isRestoring(EtcdCluster cluster) {
        return RestoreRecord.of(cluster)
                .filter(record -> record.stage() != RestoreRecord.Stage.RESTORED)
                .isPresent();
    }

    /** Objects that have never been backed up are a new cluster's only if their cluster ID is new too. */
    private static boolean isNewer(ObjectManifest latest, Observation seen) {
        return backedUpAt(seen.cluster())
                .map(latest.takenAt()::isAfter)
                .orElse(latest.lineage().equals(seen.lineage()));
    }

    public static Optional<Instant> backedUpAt(EtcdCluster cluster) {
        return Formats.time(Names.annotation(cluster, BACKED_UP_AT));
    }

    private static Risk outdated(ObjectManifest latest) {
        return new Risk(
                FAILING,
                "ObjectsOutdated",
                "the backup " + latest.path() + " is newer than these objects, so they are not backed up. They were"
                        + " restored from older data, or another operator manages this cluster now. To bring in the"
                        + " newer ones, use slipway recover; to keep these, annotate the EtcdCluster with "
                        + BACKED_UP_AT + "=" + latest.takenAt());
    }
}
