package dev.slipway.etcd.backup;

import dev.slipway.cloud.ObjectStore;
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

/** Copies a backup to disk. Files are their owner's alone, appear only once verified, and never replace another. */
public final class Download {
    private static final String OPENED_KEYS = "keys.json";

    private Download() {}

    /** @param identity the text of an age identity file, or null to leave the keys encrypted */
    public static List<Path> into(Path directory, Archive archive, Manifest manifest, @Nullable String identity)
            throws IOException {
        Map<String, ObjectStore.Writing> files = new LinkedHashMap<>();
        files.put(Archive.SNAPSHOT, out -> archive.readSnapshot(manifest, out));
        Optional<byte[]> keys = archive.readKeys(manifest);
        keys.ifPresent(file -> files.put(Archive.KEYS, out -> out.write(file)));
        if (identity != null) {
            byte[] opened = SealedKeys.open(keys.orElseThrow(Download::noKeys), identity);
            files.put(OPENED_KEYS, out -> out.write(opened));
        }
        files.put(Archive.MANIFEST, out -> out.write(manifest.file()));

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

    public static BackupException noKeys() {
        return new BackupException("the backup holds no keys: spec.backup.keyRecipients was empty when it was taken");
    }
}
