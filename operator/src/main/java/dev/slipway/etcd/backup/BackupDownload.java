package dev.slipway.etcd.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.cloud.storage.ObjectStore;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Copies a backup to disk. Files have mode 0600, appear only once verified, and never replace another. */
public final class BackupDownload {
    private static final String OPENED_KEYS = "keys.json";
    private static final String OPENED_OBJECTS = "objects.json";

    private BackupDownload() {}

    /** @param identity the text of an age identity file; null leaves the files encrypted */
    public static List<Path> into(Path directory, Archive archive, Manifest manifest, @Nullable String identity)
            throws IOException {
        Map<String, ObjectStore.ContentWriter> files = new LinkedHashMap<>();
        Optional<byte[]> keys = archive.readKeys(manifest);
        if (identity == null) {
            files.put(manifest.snapshotFile(), out -> archive.readSnapshot(manifest, out));
            archive.readPassword(manifest).ifPresent(file -> files.put(Archive.PASSWORD, out -> out.write(file)));
        } else {
            String password = password(archive, manifest, identity);
            files.put(Archive.SNAPSHOT, out -> archive.openSnapshot(manifest, password, out));
            keys.map(file -> SealedKeys.open(file, identity))
                    .ifPresent(opened -> files.put(OPENED_KEYS, out -> out.write(opened)));
        }
        keys.ifPresent(file -> files.put(Archive.KEYS, out -> out.write(file)));
        files.put(Archive.MANIFEST, out -> out.write(manifest.file()));
        return write(directory, files);
    }

    /** @param identity the text of an age identity file; null leaves the objects encrypted */
    public static List<Path> into(
            Path directory, ObjectArchive archive, ObjectManifest manifest, @Nullable String identity)
            throws IOException {
        byte[] content = identity == null ? archive.read(manifest) : archive.open(manifest, identity);
        Map<String, ObjectStore.ContentWriter> files = new LinkedHashMap<>();
        files.put(identity == null ? ObjectArchive.FILE : OPENED_OBJECTS, out -> out.write(content));
        files.put(ObjectArchive.MANIFEST, out -> out.write(manifest.text()));
        return write(directory, files);
    }

    private static List<Path> write(Path directory, Map<String, ObjectStore.ContentWriter> files) throws IOException {
        List<Path> paths = files.keySet().stream().map(directory::resolve).toList();
        for (Path path : paths) {
            if (Files.exists(path, LinkOption.NOFOLLOW_LINKS)) {
                throw new BackupException(path + " exists; remove it, or choose another --output");
            }
        }
        Files.createDirectories(directory);
        for (var file : files.entrySet()) {
            // A temporary file is made with mode 0600.
            Path partial = Files.createTempFile(directory, "." + file.getKey(), ".partial");
            try {
                try (OutputStream out = Files.newOutputStream(partial)) {
                    file.getValue().writeTo(out);
                }
                Files.move(partial, directory.resolve(file.getKey()));
            } finally {
                Files.deleteIfExists(partial);
            }
        }
        return paths;
    }

    /** Returns null for a snapshot that is not encrypted, and throws if the identity does not open the backup. */
    public static @Nullable String password(Archive archive, Manifest manifest, String identity) {
        if (manifest.recipients().isEmpty()) {
            throw new BackupException("no identity opens this backup: " + whyNoKeys(manifest));
        }
        return archive.readPassword(manifest)
                .map(file -> new String(SealedKeys.open(file, identity), UTF_8).strip())
                .orElse(null);
    }

    private static String whyNoKeys(Manifest manifest) {
        return manifest.keysWarning() != null
                ? "when it was taken, " + manifest.keysWarning()
                : "it holds no keys. When it was taken, spec.backup.keyRecipients was empty or invalid,"
                        + " or Slipway did not have the cluster's keys";
    }
}
