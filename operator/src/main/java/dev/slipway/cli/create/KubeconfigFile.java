package dev.slipway.cli.create;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.slipway.api.InvalidInputException;
import dev.slipway.kube.local.PrivateFiles;
import dev.slipway.target.connection.Kubeconfig;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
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
            Files.delete(Files.createTempFile(target().resolveSibling("."), ".slipway", ""));
        } catch (IOException e) {
            throw cannotWrite(e);
        }
    }

    void write(String text) {
        requireWritable(Kubeconfig.parse(text).caPem());
        try {
            PrivateFiles.write(target(), text.getBytes(UTF_8));
        } catch (IOException e) {
            throw cannotWrite(e);
        }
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
