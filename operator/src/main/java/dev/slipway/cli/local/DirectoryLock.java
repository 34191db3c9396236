package dev.slipway.cli.local;

import static java.util.Objects.requireNonNull;

import dev.slipway.cli.CommandException;
import dev.slipway.kube.local.PrivateFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The operating system's lock on a directory, which ends with its process however that ends. */
final class DirectoryLock implements Closeable {
    /** Closing any channel to a file drops the whole process's lock on it, so a second one must never be opened. */
    private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

    private final Path file;
    private final FileChannel channel;

    private DirectoryLock(Path file, FileChannel channel) {
        this.file = file;
        this.channel = channel;
    }

    /** Creates the directory if it is missing. */
    static DirectoryLock take(Path directory) throws IOException {
        PrivateFiles.createDirectories(directory);
        Path file = directory.resolve("lock");
        if (!HELD.add(file)) {
            throw inUse(directory);
        }
        boolean taken = false;
        FileChannel channel = null;
        try {
            channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            // A file that has content was deleted by its last holder after this process had opened it.
            taken = channel.tryLock() != null && channel.size() == 0;
            if (!taken) {
                throw inUse(directory);
            }
            return new DirectoryLock(file, channel);
        } finally {
            if (!taken) {
                HELD.remove(file);
                if (channel != null) {
                    channel.close();
                }
            }
        }
    }

    /** Deletes the lock's file, and then each directory between it and {@code root} that this leaves empty. */
    void removeDirectoriesBelow(Path root) throws IOException {
        Files.deleteIfExists(file);
        channel.write(ByteBuffer.allocate(1));
        Path directory = requireNonNull(file.getParent());
        while (!directory.equals(root) && directory.toFile().delete()) {
            directory = requireNonNull(directory.getParent());
        }
    }

    @Override
    public void close() throws IOException {
        if (channel.isOpen()) {
            channel.close();
            HELD.remove(file);
        }
    }

    private static CommandException inUse(Path directory) {
        return new CommandException("another slipway command is working on this cluster, and has locked " + directory
                + "; wait for it, or end it");
    }
}
