package dev.slipway.cli.create;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.slipway.api.InvalidInputException;
import dev.slipway.target.connection.Kubeconfig;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The file that {@code --kubeconfig-out} names. It may be the only way into a cluster, so no other's is overwritten. */
record KubeconfigFile(Path path) {
    private static final String FLAG = "--kubeconfig-out";
    private static final long LARGEST = 1 << 20;

    /** Returns empty unless the file is a kubeconfig of one cluster, with its credentials inline. */
    Optional<Kubeconfig> read() {
        try {
            if (!Files.isRegularFile(path) || Files.size(path) > LARGEST) {
                return Optional.empty();
            }
            String text = Files.readString(path);
            Kubeconfig kubeconfig = Kubeconfig.parse(text);
            boolean isAlone = new YAMLMapper().readTree(text).path("clusters").size() == 1;
            return isAlone ? Optional.of(kubeconfig) : Optional.empty();
        } catch (IOException | InvalidInputException e) {
            return Optional.empty();
        }
    }

    /** @param caPem the cluster's CA, or null if it has none yet */
    void requireWritable(@Nullable String caPem) {
        try {
            if (Files.exists(path) && !Files.isRegularFile(path)) {
                throw new InvalidInputException(
                        FLAG, path + " is not a regular file; name one, such as prod.kubeconfig");
            }
            boolean isOwn = caPem != null && read().map(Kubeconfig::caPem).equals(Optional.of(caPem));
            if (Files.exists(path) && Files.size(path) > 0 && !isOwn) {
                throw new InvalidInputException(
                        FLAG,
                        path + " exists, and may be the only kubeconfig of another cluster; name another file, or"
                                + " remove this one if its cluster is gone");
            }
            Files.delete(writeTemporary(""));
        } catch (IOException e) {
            throw cannotWrite(e);
        }
    }

    void write(String text) {
        requireWritable(Kubeconfig.parse(text).caPem());
        try {
            Path written = writeTemporary(text);
            Files.move(written, target(), StandardCopyOption.ATOMIC_MOVE);
            try (FileChannel directory = FileChannel.open(target().resolveSibling("."), READ)) {
                directory.force(true);
            }
        } catch (IOException e) {
            throw cannotWrite(e);
        }
    }

    /** The name is always the same, so the next run removes a key that a killed one left there. */
    private Path writeTemporary(String text) throws IOException {
        Path temporary = target().resolveSibling("." + target().getFileName() + ".tmp");
        Files.deleteIfExists(temporary);
        var ownerOnly = PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"));
        try (FileChannel file = FileChannel.open(temporary, Set.of(CREATE_NEW, WRITE), ownerOnly)) {
            Channels.newOutputStream(file).write(text.getBytes(UTF_8));
            file.force(true);
        }
        return temporary;
    }

    private Path target() throws IOException {
        return Files.exists(path) ? path.toRealPath() : path.toAbsolutePath();
    }

    private InvalidInputException cannotWrite(IOException failure) {
        String why = failure instanceof NoSuchFileException
                ? "its directory does not exist; create that"
                : failure instanceof AccessDeniedException
                        ? "permission denied; name a file in a directory of your own"
                        : failure.getMessage();
        return new InvalidInputException(FLAG, "cannot write " + path + ": " + why);
    }
}
