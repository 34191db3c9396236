package dev.slipway.etcd.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import dev.slipway.cloud.storage.ObjectStore;
import dev.slipway.cloud.storage.StorageException;
import dev.slipway.kube.Json;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.io.ByteArrayInputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/**
 * The backups of Slipway's own objects in one folder of a bucket. They have a subfolder, where no release looks for
 * snapshots or prunes them.
 */
public record ObjectArchive(ObjectStore store) {
    public static final String FOLDER = "objects/";
    static final String FILE = "objects.json.gz.age";
    static final String MANIFEST = "objects-manifest.json";

    private static final int NEWEST_KEPT = 5;
    private static final int EARLIER_DAYS_KEPT = 3;
    private static final int MANIFEST_LIMIT = 1 << 20;
    private static final int FILE_LIMIT = 1 << 28;

    /** Reads a name as {@link ObjectManifest#path} gives it. */
    public static Optional<BackupName> parse(String path) {
        return path.startsWith(FOLDER)
                ? BackupName.parse(path.substring(FOLDER.length()).replaceFirst("/$", ""))
                : Optional.empty();
    }

    /** Returns the complete backups, oldest first. */
    public List<BackupName> names() {
        return complete(store.list(FOLDER));
    }

    /** Finds the newest readable backup of this cluster, under any cluster ID that it has had. */
    public Optional<ObjectManifest> latest(Lineage lineage) {
        return complete(store.list(FOLDER + lineage.name() + "-")).stream()
                .filter(name -> name.cluster().equals(lineage.name()))
                .sorted(Comparator.reverseOrder())
                .map(this::readable)
                .flatMap(Optional::stream)
                .filter(manifest -> manifest.lineage().isSameCluster(lineage))
                .findFirst();
    }

    public ObjectManifest manifest(BackupName name) {
        byte[] text = Archive.readWhole(store, FOLDER + name.path(MANIFEST), MANIFEST_LIMIT);
        return ObjectManifest.parse(name, new String(text, UTF_8));
    }

    public Optional<ObjectManifest> readable(BackupName name) {
        try {
            return Optional.of(manifest(name));
        } catch (BackupException e) {
            return Optional.empty();
        }
    }

    /** Returns the file still encrypted. */
    public byte[] read(ObjectManifest manifest) {
        byte[] content = Archive.readWhole(store, fileOf(manifest.name()), FILE_LIMIT);
        requireDescribed(manifest, Manifest.Checksum.of(content));
        return content;
    }

    /** Returns a {@code List} of Kubernetes objects, in JSON. */
    public byte[] open(ObjectManifest manifest, String identity) {
        try (InputStream in =
                new GZIPInputStream(new ByteArrayInputStream(SealedKeys.open(read(manifest), identity)))) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new BackupException(store.url() + fileOf(manifest.name()) + " decrypts, but holds no objects");
        }
    }

    /** Streams the objects one at a time, reads the file back, and only then writes the manifest that makes it count. */
    ObjectManifest add(Lineage lineage, Instant takenAt, ObjectBackups.Content content) {
        BackupName name = lineage.backupAt(takenAt);
        var sent = new ChecksumStream();
        try {
            store.write(fileOf(name), out -> {
                try (OutputStream plain =
                        new GZIPOutputStream(SealedKeys.encrypting(sent.passingTo(out), content.recipients()))) {
                    writeList(content.objects(), plain);
                }
            });
            var manifest = new ObjectManifest(
                    ObjectManifest.FORMAT,
                    lineage,
                    name.time(),
                    content.selfManaged(),
                    content.objects().size(),
                    content.digest(),
                    content.recipients(),
                    sent.checksum());
            var stored = new ChecksumStream();
            var unused = store.read(fileOf(name), stored);
            requireDescribed(manifest, stored.checksum());
            store.write(FOLDER + name.path(MANIFEST), out -> out.write(manifest.text()));
            return manifest;
        } catch (RuntimeException e) {
            try {
                // Otherwise each retry would leave a file behind while, say, reading it back is denied.
                remove(name);
            } catch (StorageException again) {
                e.addSuppressed(again);
            }
            throw e;
        }
    }

    /**
     * Keeps the newest few backups and the last of a few earlier days, since one rollout makes many. Those of other
     * cluster IDs stay, as their snapshots do.
     */
    void prune(ObjectManifest newest) {
        Lineage lineage = newest.lineage();
        String prefix = FOLDER + lineage.name() + "-";
        store.abortUploads(prefix, path -> holding(path).filter(lineage::owns).isPresent());
        List<String> paths = store.list(prefix);
        Set<BackupName> complete = Set.copyOf(complete(paths));
        List<BackupName> names = paths.stream()
                .flatMap(path -> holding(path).stream())
                .filter(name -> lineage.owns(name) && name.compareTo(newest.name()) <= 0)
                .distinct()
                .sorted(Comparator.reverseOrder())
                .toList();
        int seen = 0;
        Set<LocalDate> days = new HashSet<>();
        for (BackupName name : names) {
            if (!complete.contains(name)) {
                remove(name);
                continue;
            }
            boolean lastOfItsDay = days.add(LocalDate.ofInstant(name.time(), ZoneOffset.UTC));
            boolean stays = ++seen <= NEWEST_KEPT || (lastOfItsDay && days.size() <= 1 + EARLIER_DAYS_KEPT);
            if (!stays && readable(name).isPresent()) {
                remove(name);
            }
        }
    }

    /** The manifest goes first, so that a crash leaves nothing that looks like a backup. */
    private void remove(BackupName name) {
        List<String> present = store.list(FOLDER + name.path(""));
        Stream.of(FOLDER + name.path(MANIFEST), fileOf(name))
                .filter(present::contains)
                .forEach(store::delete);
    }

    private static void writeList(List<HasMetadata> objects, OutputStream out) throws IOException {
        out.write("{\"apiVersion\":\"v1\",\"kind\":\"List\",\"items\":[".getBytes(UTF_8));
        String separator = "\n";
        for (HasMetadata object : objects) {
            out.write((separator + Json.write(object)).getBytes(UTF_8));
            separator = ",\n";
        }
        out.write("\n]}\n".getBytes(UTF_8));
    }

    private void requireDescribed(ObjectManifest manifest, Manifest.Checksum stored) {
        if (!stored.equals(manifest.file())) {
            throw new BackupException(store.url() + fileOf(manifest.name()) + " is damaged");
        }
    }

    private static String fileOf(BackupName name) {
        return FOLDER + name.path(FILE);
    }

    private static Optional<BackupName> holding(String path) {
        return BackupName.holding(path.substring(FOLDER.length()));
    }

    private static List<BackupName> complete(List<String> paths) {
        return paths.stream()
                .filter(path -> path.endsWith("/" + MANIFEST))
                .flatMap(path -> holding(path).stream())
                .sorted()
                .toList();
    }

    /** Measures what is written to it. Closing it leaves the upload open, because only the store may end that. */
    private static final class ChecksumStream extends FilterOutputStream {
        private final Hasher hasher = Hashing.sha256().newHasher();
        private long bytes;

        ChecksumStream() {
            super(OutputStream.nullOutputStream());
        }

        ChecksumStream passingTo(OutputStream next) {
            out = next;
            return this;
        }

        @Override
        public void write(int oneByte) throws IOException {
            write(new byte[] {(byte) oneByte}, 0, 1);
        }

        @Override
        public void write(byte[] content, int offset, int length) throws IOException {
            hasher.putBytes(content, offset, length);
            bytes += length;
            out.write(content, offset, length);
        }

        @Override
        public void close() {}

        Manifest.Checksum checksum() {
            return new Manifest.Checksum(bytes, hasher.hash().toString());
        }
    }
}
