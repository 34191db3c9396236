package dev.slipway.etcd.backup;

import dev.slipway.api.BackupSpec;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import dev.slipway.cloud.StorageException;
import dev.slipway.kube.ConfigObjects;
import io.fabric8.kubernetes.api.model.Secret;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The slow work behind {@link Backups}. Any of it may be cut short by a crash, and done again. */
final class BackupJobs {
    private static final Logger log = LoggerFactory.getLogger(BackupJobs.class);
    private static final Duration CLOCK_SLACK = Duration.ofMinutes(1);

    private final Archives archives;
    private final ConfigObjects objects;
    private final InstantSource clock;

    /** What a job was asked about. Its outcome says nothing of any other. */
    record Order(Lineage lineage, BackupSpec spec, @Nullable String request) {
        boolean isSamePlace(Order other) {
            return lineage.equals(other.lineage) && spec.location().equals(other.spec.location());
        }
    }

    /** @param warning what went wrong without costing the backup */
    record Outcome(
            Order order,
            @Nullable Manifest latest,
            @Nullable String warning) {
        Outcome withWarning(@Nullable String other) {
            return new Outcome(order, latest, other);
        }
    }

    BackupJobs(Archives archives, ConfigObjects objects, InstantSource clock) {
        this.archives = archives;
        this.objects = objects;
        this.clock = clock;
    }

    Outcome survey(Order order) {
        try (Archive archive = open(order)) {
            return new Outcome(
                    order,
                    archive.latest(order.lineage(), clock.instant().plus(CLOCK_SLACK))
                            .orElse(null),
                    null);
        }
    }

    Outcome take(Order order, Source source, @Nullable String roll, Predicate<BackupName> inUse) {
        try (Archive archive = open(order)) {
            List<String> warnings = new ArrayList<>();
            try {
                archive.abortUploads(order.lineage());
            } catch (StorageException e) {
                warnings.add(e.getMessage());
            }
            Optional<SealedKeys> keys = Optional.empty();
            boolean mayPrune = source.quorum();
            try {
                keys = keys(order, source);
            } catch (InvalidInputException | BackupException e) {
                // The data matters more than the keys; but then the older backups are the only ones that have them.
                warnings.add("the last backup has no keys, so none was pruned: " + e.getMessage());
                mayPrune = false;
            }
            if (!source.quorum()) {
                archive.latest(order.lineage(), clock.instant())
                        .filter(earlier -> earlier.revision() > source.revision())
                        .ifPresent(earlier -> warnings.add("the last backup is of a member that had fallen behind; "
                                + earlier.name() + " has newer data"));
            }
            Manifest manifest = add(archive, order, source, roll, keys.orElse(null));
            try {
                if (mayPrune) {
                    archive.prune(manifest, order.spec().backupsToKeep(), inUse);
                }
            } catch (StorageException e) {
                warnings.add("old backups were not pruned: " + e.getMessage());
            }
            return new Outcome(order, manifest, warnings.isEmpty() ? null : String.join("; ", warnings));
        }
    }

    private Manifest add(
            Archive archive, Order order, Source source, @Nullable String roll, @Nullable SealedKeys keys) {
        Instant now = clock.instant().truncatedTo(ChronoUnit.SECONDS);
        BackupName name = order.lineage().backupAt(now);
        try {
            return archive.add(
                    name,
                    source.snapshot(),
                    keys,
                    snapshot -> new Manifest(
                            Manifest.FORMAT,
                            order.lineage(),
                            now,
                            source.etcdVersion(),
                            source.revision(),
                            source.quorum(),
                            snapshot,
                            keys == null ? null : keys.description(),
                            order.request(),
                            roll));
        } catch (RuntimeException e) {
            try {
                // Or each retry would leave a whole snapshot behind, for as long as, say, reading it back is denied.
                archive.remove(name);
            } catch (StorageException again) {
                log.debug("What is left of {} waits for the next pruning", name, again);
            }
            throw e;
        }
    }

    private Optional<SealedKeys> keys(Order order, Source source) {
        if (order.spec().keyRecipients().isEmpty() || source.keySecretNames().isEmpty()) {
            return Optional.empty();
        }
        List<Secret> secrets = source.keySecretNames().stream()
                .map(name -> new Key(order.lineage().namespace(), name))
                .map(key -> objects.secret(key).orElseThrow(() -> new BackupException("there is no Secret " + key)))
                .toList();
        return Optional.of(SealedKeys.seal(secrets, order.spec().keyRecipients()));
    }

    private Archive open(Order order) {
        return archives.open(order.lineage().namespace(), order.spec().location(), "spec.backup");
    }
}
