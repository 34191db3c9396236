package dev.slipway.cli.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.api.Key;
import dev.slipway.cli.CommandException;
import dev.slipway.cli.schema.CrdSchemas;
import dev.slipway.kube.Json;
import dev.slipway.kube.local.LocalObjects;
import dev.slipway.kube.local.PrivateFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an unfinished command knows about one cluster, keys included: {@code ROOT/INSTALLATION/NAMESPACE/CLUSTER}. It is
 * locked while it is open. Closing one that holds nothing removes it.
 */
public final class StateDirectory implements AutoCloseable {
    private static final String CURRENT = "current";
    private static final String ERASED = "erased";
    private static final String CHECKPOINT = CURRENT + "/checkpoint.json";

    private final Path root;
    private final Name name;
    private final Path path;
    private final DirectoryLock lock;
    private @Nullable LocalObjects objects;

    public record Name(String installation, Key cluster) {
        private static final String SEGMENT = "[a-z0-9][-a-z0-9.]{0,252}";

        public Name {
            for (String part : List.of(installation, cluster.namespace(), cluster.name())) {
                if (!part.matches(SEGMENT)) {
                    throw new CommandException("the names of the installation, the namespace and the Cluster must be "
                            + "lower-case letters, digits, '-' and '.', but one is \"" + part + "\"");
                }
            }
        }

        Path under(Path root) {
            return root.resolve(installation).resolve(cluster.namespace()).resolve(cluster.name());
        }
    }

    /** @throws CommandException if another command has it open, or it cannot be made */
    public StateDirectory(Path root, Name name) {
        this.root = root.toAbsolutePath();
        this.name = name;
        this.path = name.under(this.root);
        try {
            lock = DirectoryLock.take(path);
            Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rwx------"));
            PrivateFiles.delete(path.resolve(ERASED));
        } catch (IOException e) {
            throw new CommandException("cannot keep state in " + path + " (" + e + "); choose another --state-dir");
        }
    }

    /** Lists the clusters for which a command was left unfinished, or is running. */
    public static List<Name> unfinished(Path root) {
        if (!Files.isDirectory(root)) {
            return List.of();
        }
        return subdirectories(root)
                .flatMap(StateDirectory::subdirectories)
                .flatMap(StateDirectory::subdirectories)
                .filter(path -> Files.isDirectory(path.resolve(CURRENT)))
                .map(root::relativize)
                .map(path -> new Name(
                        path.getName(0).toString(),
                        new Key(path.getName(1).toString(), path.getName(2).toString())))
                .toList();
    }

    public String installation() {
        return name.installation();
    }

    public Key cluster() {
        return name.cluster();
    }

    public Path path() {
        return path;
    }

    /** The controllers' log. It holds no key, and goes when the directory does. */
    public Path logFile() {
        return path.resolve("controllers.log");
    }

    public synchronized LocalObjects objects() {
        if (objects == null) {
            objects = new LocalObjects(
                    path.resolve(CURRENT).resolve("objects"), new CrdSchemas()::applyDefaults, InstantSource.system());
        }
        return objects;
    }

    public Optional<Checkpoint> checkpoint() {
        return checkpoint(root, name);
    }

    /** This takes no lock, since a checkpoint is replaced in one step. */
    static Optional<Checkpoint> checkpoint(Path root, Name name) {
        Path file = name.under(root).resolve(CHECKPOINT);
        try {
            return Files.exists(file)
                    ? Optional.of(Json.read(Files.readString(file), Checkpoint.class)
                            .orElseThrow(() -> new IOException("it is damaged")))
                    : Optional.empty();
        } catch (IOException e) {
            throw new UncheckedIOException("cannot read " + file + ": " + e.getMessage(), e);
        }
    }

    /** The checkpoint is on disk when this returns. */
    public void save(Checkpoint checkpoint) {
        try {
            PrivateFiles.createDirectories(path.resolve(CURRENT));
            PrivateFiles.write(path.resolve(CHECKPOINT), Json.write(checkpoint).getBytes(UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException("cannot write " + path.resolve(CHECKPOINT) + ": " + e.getMessage(), e);
        }
    }

    /** Removes the objects and the checkpoint in one step. Stop the {@link LocalOperator} first. */
    public synchronized void erase() {
        objects = null;
        try {
            if (Files.exists(path.resolve(CURRENT))) {
                PrivateFiles.rename(path.resolve(CURRENT), path.resolve(ERASED));
            }
            PrivateFiles.delete(path.resolve(ERASED));
        } catch (IOException e) {
            throw new UncheckedIOException("cannot erase " + path + ", which holds keys: " + e.getMessage(), e);
        }
    }

    @Override
    public void close() {
        try (lock) {
            if (!Files.exists(path.resolve(CHECKPOINT))
                    && (!Files.exists(path.resolve(CURRENT)) || objects().isEmpty())) {
                erase();
                Files.deleteIfExists(logFile());
                lock.removeDirectoriesBelow(root);
            }
        } catch (IOException e) {
            throw new UncheckedIOException("cannot remove " + path + ": " + e.getMessage(), e);
        }
    }

    private static Stream<Path> subdirectories(Path directory) {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries
                    .filter(entry -> Files.isDirectory(entry)
                            && Files.isReadable(entry)
                            && entry.getFileName().toString().matches(Name.SEGMENT))
                    .sorted()
                    .toList()
                    .stream();
        } catch (IOException e) {
            throw new UncheckedIOException("cannot read " + directory + ": " + e.getMessage(), e);
        }
    }
}
