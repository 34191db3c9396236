package dev.slipway.lab.aws;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The lab's one bucket. Contents are files, so a snapshot of any size fits. */
final class Bucket {
    static final String NAME = "backups";

    private static final long SMALLEST_PART = 5 << 20;

    private final Path directory;
    private final NavigableMap<String, Path> objects = new TreeMap<>();
    private final Map<String, Upload> uploads = new TreeMap<>();

    private record Part(Path file, String eTag) {}

    private record Upload(String key, SortedMap<Integer, Part> parts) {}

    Bucket(Path directory) {
        this.directory = directory;
    }

    synchronized List<String> keys(String prefix, String after) {
        return objects.tailMap(after, false).keySet().stream()
                .filter(key -> key.startsWith(prefix))
                .toList();
    }

    synchronized Path file(String key) {
        return Optional.ofNullable(objects.get(key))
                .orElseThrow(() -> new AwsError("NoSuchKey", "The specified key does not exist.", 404));
    }

    synchronized String put(String key, byte[] content) throws IOException {
        discard(objects.put(key, Files.write(newFile(), content)));
        return eTag(content);
    }

    synchronized void delete(String key) throws IOException {
        discard(objects.remove(key));
    }

    synchronized String begin(String key) {
        String id = UUID.randomUUID().toString();
        uploads.put(id, new Upload(key, new TreeMap<>()));
        return id;
    }

    synchronized String putPart(String id, int number, byte[] content) throws IOException {
        Part replaced = upload(id).parts().put(number, new Part(Files.write(newFile(), content), eTag(content)));
        discard(replaced == null ? null : replaced.file());
        return eTag(content);
    }

    synchronized void complete(String id, List<String> eTags) throws IOException {
        Upload upload = upload(id);
        List<Part> parts = List.copyOf(upload.parts().values());
        if (parts.isEmpty() || !parts.stream().map(Part::eTag).toList().equals(eTags)) {
            throw new AwsError("InvalidPart", "One or more of the specified parts could not be found.");
        }
        for (Part part : parts.subList(0, parts.size() - 1)) {
            if (Files.size(part.file()) < SMALLEST_PART) {
                throw new AwsError("EntityTooSmall", "Your proposed upload is smaller than the minimum allowed size");
            }
        }
        Path whole = newFile();
        try (OutputStream out = Files.newOutputStream(whole)) {
            for (Part part : parts) {
                Files.copy(part.file(), out);
            }
        }
        discard(objects.put(upload.key(), whole));
        abort(id);
    }

    synchronized void abort(String id) throws IOException {
        for (Part part : upload(id).parts().values()) {
            discard(part.file());
        }
        uploads.remove(id);
    }

    /** The keys of unfinished uploads, by ID. */
    synchronized Map<String, String> uploads(String prefix) {
        return uploads.entrySet().stream()
                .filter(upload -> upload.getValue().key().startsWith(prefix))
                .collect(Collectors.toMap(
                        Map.Entry::getKey, upload -> upload.getValue().key()));
    }

    static byte[] md5(byte[] content) {
        try {
            return MessageDigest.getInstance("MD5").digest(content);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JDK has MD5", e);
        }
    }

    private static String eTag(byte[] content) {
        return '"' + HexFormat.of().formatHex(md5(content)) + '"';
    }

    private Upload upload(String id) {
        return Optional.ofNullable(uploads.get(id))
                .orElseThrow(() -> new AwsError("NoSuchUpload", "The specified upload does not exist.", 404));
    }

    private Path newFile() throws IOException {
        return Files.createDirectories(directory).resolve(UUID.randomUUID().toString());
    }

    private static void discard(@Nullable Path file) throws IOException {
        if (file != null) {
            Files.delete(file);
        }
    }
}
