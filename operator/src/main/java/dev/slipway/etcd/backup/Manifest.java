package dev.slipway.etcd.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.slipway.kube.Json;
import dev.slipway.pki.Digests;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a backup holds. It is written last, so a backup without one does not exist. Fields may be added within a format.
 *
 * @param revision the snapshot holds every write up to this one, and perhaps later ones
 * @param quorum false when the member was cut off from a quorum, and so may have missed writes
 * @param request the request annotation's value when the snapshot began
 * @param roll the roll that was waiting or under way
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Manifest(
        int format,
        Lineage lineage,
        Instant takenAt,
        String etcdVersion,
        long revision,
        boolean quorum,
        Checksum snapshot,
        @Nullable Keys keys,
        @Nullable String request,
        @Nullable String roll) {

    static final int FORMAT = 1;

    public record Checksum(long bytes, String sha256) {
        public Checksum {
            requireNonNull(sha256);
        }

        static Checksum of(byte[] content) {
            return new Checksum(content.length, Digests.sha256Hex(content));
        }
    }

    public record Keys(Checksum file, List<String> secrets, List<String> recipients) {
        public Keys {
            requireNonNull(file);
            secrets = List.copyOf(secrets);
            recipients = List.copyOf(recipients);
        }
    }

    private record Header(int format) {}

    public Manifest {
        requireNonNull(lineage);
        requireNonNull(takenAt);
        requireNonNull(etcdVersion);
        requireNonNull(snapshot);
    }

    static Manifest parse(BackupName name, String json) {
        int format = Json.read(json, Header.class).map(Header::format).orElse(0);
        if (format > FORMAT) {
            throw new BackupException("the backup " + name + " has format " + format + "; use a newer Slipway");
        }
        return Json.read(json, Manifest.class)
                .filter(manifest -> format == FORMAT && manifest.name().equals(name))
                .orElseThrow(() ->
                        new BackupException("the manifest of " + name + " is damaged, or its folder was renamed"));
    }

    public BackupName name() {
        return lineage.backupAt(takenAt);
    }

    byte[] file() {
        return (Json.tree(this).toPrettyString() + "\n").getBytes(UTF_8);
    }
}
