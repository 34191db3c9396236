package dev.slipway.kube.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.hash.Hashing;
import dev.slipway.kube.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** One JSON file for each object. A file is named by a hash, because an object's name can be longer than a file's. */
record ObjectFiles(Path directory) implements Storage {
    @Override
    public List<StoredObject> readAll() {
        List<StoredObject> objects = new ArrayList<>();
        try {
            PrivateFiles.createDirectories(directory);
            try (DirectoryStream<Path> files = Files.newDirectoryStream(directory)) {
                for (Path file : files) {
                    if (file.toString().endsWith(PrivateFiles.UNFINISHED)) {
                        Files.delete(file);
                    } else if (file.toString().endsWith(".json")) {
                        objects.add(read(file));
                    }
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException("cannot read " + directory + ": " + e.getMessage(), e);
        }
        return objects;
    }

    @Override
    public void write(ObjectId id, String json) {
        try {
            PrivateFiles.write(fileOf(id), json.getBytes(UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException("cannot write " + id + " in " + directory + ": " + e.getMessage(), e);
        }
    }

    @Override
    public void delete(ObjectId id) {
        try {
            PrivateFiles.delete(fileOf(id));
        } catch (IOException e) {
            throw new UncheckedIOException("cannot delete " + id + " in " + directory + ": " + e.getMessage(), e);
        }
    }

    /** Skipping a damaged file could forget an instance. */
    private static StoredObject read(Path file) throws IOException {
        return Json.read(new String(Files.readAllBytes(file), UTF_8), ObjectNode.class)
                .filter(tree -> tree.at("/metadata/resourceVersion").asLong() > 0)
                .map(StoredObject::new)
                .orElseThrow(() -> new IOException(file.getFileName() + " is damaged"));
    }

    private Path fileOf(ObjectId id) {
        return directory.resolve(Hashing.sha256().hashString(id.toString(), UTF_8) + ".json");
    }
}
