package dev.slipway.cli.recover;

import static java.util.Objects.requireNonNull;

import dev.slipway.api.BlobLocation;
import dev.slipway.api.GcsLocation;
import dev.slipway.api.Names;
import dev.slipway.api.S3Location;
import dev.slipway.api.SnapshotSource;
import dev.slipway.api.StorageLocation;
import dev.slipway.cli.CommandException;
import dev.slipway.cli.create.Handover;
import dev.slipway.cli.local.Checkpoint;
import dev.slipway.etcd.backup.BackupSource;
import dev.slipway.etcd.backup.Manifest;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The steps that end the old control plane. No instance is launched in them, so a run that is interrupted here begins
 * again from the bucket, and finds the cluster as it is by then.
 */
final class Shutdown {
    private final Recovery recovery;
    private final RecoverFlags flags;
    private final ControlPlaneRestore restore;
    private final LocalCopy copy;
    private @Nullable OldOperator oldOperator;

    Shutdown(Recovery recovery, RecoverFlags flags, ControlPlaneRestore restore) {
        this.recovery = recovery;
        this.flags = flags;
        this.restore = restore;
        this.copy = recovery.copy();
    }

    /**
     * @param unpaused the objects whose pause was lifted
     * @return the checkpoint from which the control plane can be built
     */
    Checkpoint run(List<String> unpaused) {
        OldMembers members = restore.look();
        recovery.out()
                .println(
                        members.members().isEmpty()
                                ? "No control-plane instance is left."
                                : "These control-plane instances are left:" + members.describe());
        requireDown(members);
        Manifest named = flags.backup == null ? null : BackupChoice.named(recovery.archive(), flags.backup);
        explain(members, named, unpaused);
        recovery.confirmation().require(copy.cluster().name(), recovery.out());

        boolean mayBeStopped = false;
        try {
            SelfManagedRecovery.step(recovery, 2, "Saving any survivor's data, and verifying the backup");
            // The question may have waited for hours.
            members = restore.look();
            guard(members);
            Optional<BackupSource> survivor = survivor(members);
            survivor.map(source -> restore.survivors()
                            .save(source, recovery.archive(), recovery.state().installation()))
                    .ifPresent(saved -> recovery.say("  saved " + saved.name() + ", at revision " + saved.revision()));
            Manifest backup = named != null ? named : newest().orElseThrow(this::noBackup);
            recovery.say("  restoring " + backup.name());
            restore.verify(sourceOf(backup));
            guard(restore.look());

            SelfManagedRecovery.step(recovery, 3, "Stopping the old control-plane instances");
            mayBeStopped = true;
            restore.stopOldMachines(this::guard);
            return checkpoint(backup, survivor.flatMap(members::machineAt));
        } finally {
            try (OldOperator held = oldOperator) {
                if (held != null && !mayBeStopped) {
                    held.release();
                }
            }
        }
    }

    private void requireDown(OldMembers members) {
        members.whyItMayRun().filter(unused -> !flags.evenIfRunning).ifPresent(why -> {
            throw new CommandException(why);
        });
    }

    /** The quorum can return at any moment until the instances are off, and the old operator with it. */
    private void guard(OldMembers members) {
        if (!flags.evenIfRunning && members.hasQuorum()) {
            throw new CommandException("etcd's quorum has come back, so the restore was called off. Start any"
                    + " control-plane instance that has been stopped. To restore all the same, add "
                    + RecoverFlags.EVEN_IF_RUNNING);
        }
        if (flags.evenIfRunning && oldOperator == null && (members.hasQuorum() || members.mayHaveHiddenQuorum())) {
            oldOperator =
                    OldOperator.hold(copy, members, recovery.local().route()).orElse(null);
            if (oldOperator != null) {
                oldOperator.awaitStopped();
                recovery.say("  the cluster's own operator is held");
            }
        }
    }

    private Optional<BackupSource> survivor(OldMembers members) {
        if (flags.skipBackup) {
            return Optional.empty();
        }
        Optional<BackupSource> best = restore.survivors().best(members);
        if (best.isEmpty() && members.hasQuorum()) {
            throw new CommandException("etcd has a corruption alarm, so its data cannot be saved; to restore without"
                    + " that, add --skip-backup");
        }
        return best;
    }

    private void explain(OldMembers members, @Nullable Manifest named, List<String> unpaused) {
        Manifest backup = named != null ? named : newest().orElse(null);
        BackupSource survivor = survivor(members).orElse(null);
        if (backup == null && survivor == null) {
            throw noBackup();
        }
        List<String> lines = new ArrayList<>();
        lines.add(Losses.describe(
                backup, survivor, named != null, recovery.waits().clock().instant()));
        if (!members.members().isEmpty()) {
            lines.add(
                    "It stops the instances above, and deletes them with their disks once the new control plane serves.");
        }
        if (members.members().stream().anyMatch(member -> member.status().isEmpty())) {
            lines.add("Those that give no answer may have newer data. To save that, get one to answer first.");
        }
        if (!members.members().isEmpty() && restore.oldMachines().lackSpareHosts()) {
            lines.add(
                    "TOO FEW HOSTS ARE FREE, SO IT ERASES OLD MACHINES BEFORE THE NEW CONTROL PLANE IS WHOLE, one at a"
                            + " time. To avoid that, add Hosts with --filename.");
        }
        if (!unpaused.isEmpty()) {
            lines.add("It removes " + Names.PAUSED + " from " + String.join(", ", unpaused) + ".");
        }
        int replicas = copy.etcd().getSpec().replicasOrDefault();
        lines.add("It launches " + replicas + " control-plane machine" + (replicas == 1 ? "" : "s") + ".");
        lines.add("The workers stay, with the pods that the restored data has. They stop any others.");
        recovery.out().println("\nThis restores Cluster " + copy.cluster() + ":");
        lines.forEach(line -> recovery.out().println("  - " + line));
    }

    private Optional<Manifest> newest() {
        return BackupChoice.newest(
                recovery.manifest(), recovery.archive(), copy.secret(copy.etcd().caSecret()));
    }

    private CommandException noBackup() {
        return new CommandException("no member answers, and there is no backup of the cluster ID "
                + recovery.manifest().lineage().clusterID() + "; name one with --backup, from slipway backup list "
                + recovery.location().url());
    }

    /** The cluster's own settings for its bucket have its credentials, but the user may have named a replica. */
    private SnapshotSource sourceOf(Manifest backup) {
        StorageLocation own = requireNonNull(copy.etcd().getSpec().backup()).location();
        StorageLocation other = own.url().equals(recovery.location().url()) ? null : recovery.location();
        return new SnapshotSource(
                backup.name().toString(),
                null,
                other instanceof S3Location s3 ? s3 : null,
                other instanceof BlobLocation blob ? blob : null,
                other instanceof GcsLocation gcs ? gcs : null,
                null,
                null);
    }

    private Checkpoint checkpoint(Manifest backup, Optional<String> survivor) {
        return new Checkpoint(Recovery.COMMAND, Handover.Stage.LOCAL.value())
                .with(SelfManagedRecovery.BACKUP, backup.name().toString())
                .with(OldMachines.STOPPED_AT, recovery.waits().clock().instant().toString())
                .with(OldMachines.SURVIVOR, survivor.orElse(""));
    }
}
