package dev.slipway.etcd.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.slipway.cloud.ObjectStore;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The backups in one folder of a bucket. Each is a folder with a snapshot, perhaps keys, and a manifest. */
public final class Archive implements AutoCloseable {
    public static final String SNAPSHOT = "snapshot.db";
    public static final String KEYS = "keys.json.age";
    public static final String MANIFEST = "manifest.json";

    /** Anybody who can write to the bucket could otherwise fill the operator's memory. */
    private static final int SMALL_FILE_LIMIT = 8 << 20;

    private final ObjectStore store;

    public Archive(ObjectStore store) {
        this.store = store;
    }

    public ObjectStore store() {
        return store;
    }

    /** Every cluster's complete backups, oldest first. */
    public List<BackupName> names() {
        return complete(store.list(""));
    }

    /** The newest backup of a lineage that has a readable manifest. One dated in the future would put off all others. */
    Optional<Manifest> latest(Lineage lineage, Instant notAfter) {
        List<BackupName> names = new ArrayList<>(complete(store.list(lineage.name() + "-")));
        Collections.reverse(names);
        return names.stream()
                .filter(name -> lineage.owns(name) && !name.time().isAfter(notAfter))
                .flatMap(name -> readable(name).stream())
                .findFirst();
    }

    public Manifest manifest(BackupName name) {
        return Manifest.parse(name, new String(smallFile(name, MANIFEST), UTF_8));
    }

    /** Copies out a backup's snapshot, and throws at the end unless it is the one that was taken. */
    public void readSnapshot(Manifest manifest, OutputStream out) {
        String path = manifest.name().path(SNAPSHOT);
        if (!readSnapshot(path, out).equals(manifest.snapshot())) {
            throw new BackupException(store.url() + path + " is not the snapshot that its manifest describes");
        }
    }

    /** Copies out any snapshot, and throws at the end unless it is whole. */
    public Manifest.Checksum readSnapshot(String path, OutputStream out) {
        var check = new SnapshotCheck(out);
        if (!store.read(path, check)) {
            throw new BackupException(store.url() + path + " does not exist");
        }
        return check.finish(store.url() + path);
    }

    /** Still encrypted. Empty when the backup was taken without keys. */
    public Optional<byte[]> readKeys(Manifest manifest) {
        Manifest.Keys keys = manifest.keys();
        if (keys == null) {
            return Optional.empty();
        }
        byte[] file = smallFile(manifest.name(), KEYS);
        if (!Manifest.Checksum.of(file).equals(keys.file())) {
            throw new BackupException(store.url() + manifest.name().path(KEYS) + " is damaged");
        }
        return Optional.of(file);
    }

    /** Stores a backup, reads it all back, and only then writes the manifest that makes it count. */
    Manifest add(
            BackupName name,
            ObjectStore.Writing snapshot,
            @Nullable SealedKeys keys,
            Function<Manifest.Checksum, Manifest> describe) {
        var sent = new AtomicReference<Manifest.Checksum>();
        store.write(name.path(SNAPSHOT), out -> {
            var check = new SnapshotCheck(out);
            snapshot.writeTo(check);
            sent.set(check.finish("the snapshot that etcd sent"));
        });
        if (keys != null) {
            store.write(name.path(KEYS), out -> out.write(keys.file()));
        }
        Manifest manifest = describe.apply(requireNonNull(sent.get()));
        readSnapshot(manifest, OutputStream.nullOutputStream());
        var unused = readKeys(manifest);
        store.write(name.path(MANIFEST), out -> out.write(manifest.file()));
        return manifest;
    }

    void abortUploads(Lineage lineage) {
        store.abortUploads(
                lineage.name() + "-",
                path -> BackupName.holding(path).filter(lineage::owns).isPresent());
    }

    /**
     * Keeps the backup that was just verified, and the newest before it up to {@code keep} in all. Removes the rest of
     * its lineage, with what crashes left half written. A backup that this release cannot read is not its to remove.
     */
    void prune(Manifest verified, int keep, Predicate<BackupName> inUse) {
        Lineage lineage = verified.lineage();
        List<String> paths = store.list(lineage.name() + "-");
        Set<BackupName> complete = Set.copyOf(complete(paths));
        List<BackupName> older = paths.stream()
                .flatMap(path -> BackupName.holding(path).stream())
                .filter(name -> lineage.owns(name)
                        && name.time().isBefore(verified.name().time()))
                .distinct()
                .sorted(Comparator.reverseOrder())
                .toList();
        int room = keep - 1;
        for (BackupName name : older) {
            if (complete.contains(name) && (readable(name).isEmpty() || room-- > 0)) {
                continue;
            }
            if (!inUse.test(name)) {
                remove(name);
            }
        }
    }

    /** The manifest goes first, so that a crash leaves nothing that passes for a backup. */
    void remove(BackupName name) {
        List<String> present = store.list(name.path(""));
        Stream.of(MANIFEST, KEYS, SNAPSHOT)
                .map(name::path)
                .filter(present::contains)
                .forEach(store::delete);
    }

    private Optional<Manifest> readable(BackupName name) {
        try {
            return Optional.of(manifest(name));
        } catch (BackupException e) {
            return Optional.empty();
        }
    }

    private static List<BackupName> complete(List<String> paths) {
        return paths.stream()
                .filter(path -> path.endsWith("/" + MANIFEST))
                .flatMap(path -> BackupName.holding(path).stream())
                .sorted()
                .toList();
    }

    private byte[] smallFile(BackupName name, String file) {
        String url = store.url() + name.path(file);
        var content = new ByteArrayOutputStream() {
            @Override
            public synchronized void write(byte[] bytes, int offset, int length) {
                if (count + length > SMALL_FILE_LIMIT) {
                    throw new BackupException(url + " is too large to be part of a backup");
                }
                super.write(bytes, offset, length);
            }
        };
        if (!store.read(name.path(file), content)) {
            throw new BackupException(url + " does not exist; slipway backup list " + store.url() + " shows what does");
        }
        return content.toByteArray();
    }

    @Override
    public void close() {
        store.close();
    }
}
