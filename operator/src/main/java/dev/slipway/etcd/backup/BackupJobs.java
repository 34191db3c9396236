package dev.slipway.etcd.backup;

import dev.slipway.api.BackupSpec;
import dev.slipway.api.Key;
import dev.slipway.cloud.storage.StorageException;
import dev.slipway.etcd.backup.plan.Retention;
import dev.slipway.kube.ConfigObjects;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The slow work behind {@link Backups}. A crash may cut any of it short, and it is safe to repeat. */
record BackupJobs(BackupContext context) {
    private static final Logger log = LoggerFactory.getLogger(BackupJobs.class);
    private static final Duration CLOCK_SLACK = Duration.ofMinutes(1);

    record Job(Lineage lineage, BackupSpec spec, @Nullable String request) {
        boolean isSamePlace(Job other) {
            return lineage.equals(other.lineage) && spec.location().equals(other.spec.location());
        }
    }

    /** @param beforeRestore the data is about to be replaced, so it may be worse than any older backup */
    record Cause(@Nullable String roll, boolean defaultSchedule, boolean beforeRestore) {}

    /** @param warning what went wrong although the backup succeeded */
    record JobResult(
            Job job, @Nullable Manifest latest, @Nullable String warning) {
        JobResult withWarning(@Nullable String other) {
            return new JobResult(job, latest, other);
        }
    }

    JobResult findLatest(Job job) {
        try (Archive archive = open(job)) {
            Instant notAfter = context.clock().instant().plus(CLOCK_SLACK);
            return new JobResult(job, archive.latest(job.lineage(), notAfter).orElse(null), null);
        }
    }

    JobResult take(Job job, BackupSource source, Cause cause, Predicate<BackupName> inUse) {
        try (Archive archive = open(job)) {
            List<String> warnings = new ArrayList<>();
            try {
                archive.abortUploads(job.lineage());
            } catch (StorageException e) {
                warnings.add(e.getMessage());
            }
            if (!source.quorum()) {
                archive.latest(job.lineage(), context.clock().instant())
                        .filter(earlier -> earlier.revision() > source.revision())
                        .ifPresent(earlier -> warnings.add("the last backup is of a member that had fallen behind; "
                                + earlier.name() + " has newer data"));
            }
            Manifest manifest = add(archive, job, source, cause, context.objects(), context.clock());
            try {
                if (manifest.keysWarning() != null) {
                    // The older backups may be the only ones that somebody can open.
                    warnings.add(
                            "the last backup lacks keys or a recipient, so none was pruned: " + manifest.keysWarning());
                } else if (source.quorum() && !cause.beforeRestore()) {
                    archive.prune(manifest, new Retention(job.spec(), manifest), inUse);
                }
            } catch (StorageException e) {
                warnings.add("old backups were not pruned: " + e.getMessage());
            }
            return new JobResult(job, manifest, warnings.isEmpty() ? null : String.join("; ", warnings));
        }
    }

    static Manifest add(
            Archive archive, Job job, BackupSource source, Cause cause, ConfigObjects objects, InstantSource clock) {
        Instant now = clock.instant().truncatedTo(ChronoUnit.SECONDS);
        BackupName name = job.lineage().backupAt(now);
        List<Key> keySecrets = source.keySecretNames().stream()
                .map(secret -> new Key(job.lineage().namespace(), secret))
                .toList();
        var keys = new BackupKeys(name, job.spec(), keySecrets, objects);
        try {
            return archive.add(
                    name,
                    source.snapshot(),
                    keys,
                    (sent, stored) -> new Manifest(
                            keys.password() == null ? Manifest.FORMAT : Manifest.ENCRYPTED_FORMAT,
                            job.lineage(),
                            now,
                            source.etcdVersion(),
                            source.revision(),
                            source.quorum(),
                            sent,
                            keys.description(),
                            job.request(),
                            cause.roll(),
                            keys.encryption(stored),
                            keys.controlPlaneFingerprints(),
                            keys.warning(),
                            cause.defaultSchedule() ? true : null));
        } catch (RuntimeException e) {
            try {
                // Otherwise each retry would leave a whole snapshot behind while, say, reading it back is denied.
                archive.remove(name);
            } catch (StorageException again) {
                log.debug("What is left of {} waits for the next pruning", name, again);
            }
            throw e;
        }
    }

    private Archive open(Job job) {
        return context.archives().open(job.lineage().namespace(), job.spec().location(), "spec.backup");
    }
}
