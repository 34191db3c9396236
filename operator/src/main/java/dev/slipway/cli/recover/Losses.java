package dev.slipway.cli.recover;

import static java.util.Objects.requireNonNull;

import dev.slipway.api.Formats;
import dev.slipway.etcd.backup.BackupSource;
import dev.slipway.etcd.backup.Manifest;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/** Says what a restore would do and lose, before the user agrees to it. */
final class Losses {
    private Losses() {}

    /**
     * @param backup null if there is none
     * @param survivor the member whose data is saved first; null if none is
     * @param named whether the user chose the backup
     */
    static String describe(@Nullable Manifest backup, @Nullable BackupSource survivor, boolean named, Instant now) {
        if (survivor != null && (backup == null || (!named && survivor.revision() >= backup.revision()))) {
            return "It saves the data of a surviving member, at revision " + survivor.revision()
                    + ", and restores that. "
                    + (survivor.quorum()
                            ? "Writes that are made after it is saved are lost."
                            : "Any last writes that did not reach that member are lost.");
        }
        requireNonNull(backup);
        Duration age = Duration.between(backup.takenAt(), now);
        return "It restores the backup " + backup.name() + ", at revision " + backup.revision()
                + ". EVERY WRITE SINCE " + backup.takenAt() + " ("
                + Formats.describe(age.truncatedTo(ChronoUnit.SECONDS)) + " ago) IS LOST."
                + (survivor == null
                        ? ""
                        : " A surviving member's data, at revision " + survivor.revision() + ", is saved first.");
    }
}
