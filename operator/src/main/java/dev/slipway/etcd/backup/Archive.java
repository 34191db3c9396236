package dev.slipway.etcd.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.hash.Hashing;
import com.google.common.hash.HashingOutputStream;
import com.google.common.io.CountingOutputStream;
import dev.slipway.cloud.storage.ObjectStore;
import dev.slipway.etcd.backup.Manifest.Checksum;
import dev.slipway.etcd.backup.plan.Retention;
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
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The backups in one folder of a bucket. Each is a folder with a snapshot, perhaps keys, and a manifest. */
public record Archive(ObjectStore store) implements AutoCloseable {
    public static final String SNAPSHOT = "snapshot.db";
    public static final String ENCRYPTED_SNAPSHOT = "snapshot.db.enc";
    public static final String PASSWORD = "snapshot.password.age";
    public static final String KEYS = "keys.json.age";
    public static final String MANIFEST = "manifest.json";

    /** Anybody who can write to the bucket could otherwise fill the operator's memory. */
    private static final int SMALL_FILE_LIMIT = 8 << 20;

    public ObjectArchive objects() {
        return new ObjectArchive(store);
    }

    public List<BackupName> names() {
        return complete(store.list(""));
    }

    /** A backup that is dated in the future is skipped, or it would put off all later ones. */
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

    /** Copies the snapshot as it is stored. A checksum that does not match throws only at the end. */
    public void readSnapshot(Manifest manifest, OutputStream out) {
        String path = manifest.name().path(manifest.snapshotFile());
        Manifest.Encryption encryption = manifest.encryption();
        if (encryption == null) {
            requireDescribed(manifest, readSnapshot(path, out));
            return;
        }
        var counted = new CountingOutputStream(out);
        var stored = new HashingOutputStream(Hashing.sha256(), counted);
        read(path, stored);
        if (!new Checksum(counted.getCount(), stored.hash().toString()).equals(encryption.file())) {
            throw new BackupException(store.url() + path + " is damaged: it does not match its manifest's checksum");
        }
    }

    /** Copies the decrypted snapshot. The password is null for one that is not encrypted. */
    public void openSnapshot(Manifest manifest, @Nullable String password, OutputStream out) {
        if (password == null) {
            readSnapshot(manifest, out);
            return;
        }
        var check = new SnapshotCheck(out);
        readSnapshot(manifest, SnapshotCipher.decrypting(check, password));
        requireDescribed(manifest, check.finish("the decrypted snapshot of " + manifest.name()));
    }

    public Checksum readSnapshot(String path, OutputStream out) {
        var check = new SnapshotCheck(out);
        read(path, check);
        return check.finish(store.url() + path);
    }

    /** This file and the password's are returned still encrypted. A backup may lack either. */
    public Optional<byte[]> readKeys(Manifest manifest) {
        return Optional.ofNullable(manifest.keys()).map(keys -> checkedFile(manifest, KEYS, keys.file()));
    }

    public Optional<byte[]> readPassword(Manifest manifest) {
        return Optional.ofNullable(manifest.encryption())
                .map(Manifest.Encryption::password)
                .map(checksum -> checkedFile(manifest, PASSWORD, checksum));
    }

    /**
     * Stores a backup, reads it all back, and only then writes the manifest that makes it count.
     *
     * @param describe takes the checksums of the snapshot as it was sent and as it was stored
     */
    Manifest add(
            BackupName name,
            ObjectStore.ContentWriter snapshot,
            BackupKeys keys,
            BiFunction<Checksum, Checksum, Manifest> describe) {
        String password = keys.password();
        var described = new AtomicReference<Manifest>();
        store.write(name.path(password == null ? SNAPSHOT : ENCRYPTED_SNAPSHOT), out -> {
            var counted = new CountingOutputStream(out);
            var stored = new HashingOutputStream(Hashing.sha256(), counted);
            var check = new SnapshotCheck(password == null ? out : SnapshotCipher.encrypting(stored, password));
            snapshot.writeTo(check);
            Checksum sent = check.finish("the snapshot that etcd sent");
            var encrypted = new Checksum(counted.getCount(), stored.hash().toString());
            described.set(describe.apply(sent, password == null ? sent : encrypted));
        });
        keys.files().forEach((file, content) -> store.write(name.path(file), out -> out.write(content)));
        Manifest manifest = requireNonNull(described.get());
        openSnapshot(manifest, password, OutputStream.nullOutputStream());
        var unusedKeys = readKeys(manifest);
        var unusedPassword = readPassword(manifest);
        store.write(name.path(MANIFEST), out -> out.write(manifest.file()));
        return manifest;
    }

    void abortUploads(Lineage lineage) {
        store.abortUploads(
                lineage.name() + "-",
                path -> BackupName.holding(path).filter(lineage::owns).isPresent());
    }

    /**
     * Removes the older backups that {@code retention} has no room for, and those that a crash left half written. A
     * backup that this release cannot read stays.
     */
    void prune(Manifest verified, Retention retention, Predicate<BackupName> inUse) {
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
        for (BackupName name : older) {
            if (complete.contains(name) && readable(name).map(retention::keeps).orElse(true)) {
                continue;
            }
            if (!inUse.test(name)) {
                remove(name);
            }
        }
    }

    /** The manifest goes first, so that a crash leaves nothing that looks like a backup. */
    void remove(BackupName name) {
        List<String> present = store.list(name.path(""));
        Stream.of(MANIFEST, KEYS, PASSWORD, SNAPSHOT, ENCRYPTED_SNAPSHOT)
                .map(name::path)
                .filter(present::contains)
                .forEach(store::delete);
    }

    private void read(String path, OutputStream out) {
        if (!store.read(path, out)) {
            throw new BackupException(store.url() + path + " does not exist");
        }
    }

    private void requireDescribed(Manifest manifest, Checksum snapshot) {
        if (!snapshot.equals(manifest.snapshot())) {
            throw new BackupException(store.url() + manifest.name().path(manifest.snapshotFile())
                    + " is not the snapshot that its manifest describes");
        }
    }

    private byte[] checkedFile(Manifest manifest, String file, Checksum expected) {
        byte[] content = smallFile(manifest.name(), file);
        if (!Checksum.of(content).equals(expected)) {
            throw new BackupException(store.url() + manifest.name().path(file) + " is damaged");
        }
        return content;
    }

    public Optional<Manifest> readable(BackupName name) {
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
        return readWhole(store, name.path(file), SMALL_FILE_LIMIT);
    }

    static byte[] readWhole(ObjectStore store, String path, int limit) {
        String url = store.url() + path;
        var content = new ByteArrayOutputStream() {
            @Override
            public synchronized void write(byte[] bytes, int offset, int length) {
                if (count + length > limit) {
                    throw new BackupException(url + " is too large to be part of a backup");
                }
                super.write(bytes, offset, length);
            }
        };
        if (!store.read(path, content)) {
            throw new BackupException(url + " does not exist; slipway backup list " + store.url() + " shows what does");
        }
        return content.toByteArray();
    }

    @Override
    public void close() {
        store.close();
    }
}
