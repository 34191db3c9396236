package dev.slipway.cli.init;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** A provider's files in {@code samples/}, which the build puts beside this class. */
@SuppressWarnings("ImmutableEnumChecker") // List.of cannot be changed.
enum Sample {
    AWS,
    GCE,
    AZURE("operator-environment.yaml"),
    INCUS(StartingFiles.SECRETS),
    HOSTS("hosts.yaml", StartingFiles.SECRETS);

    private final List<String> extraFiles;

    Sample(String... extraFiles) {
        this.extraFiles = List.of(extraFiles);
    }

    /** Returns each file's text by its name. */
    Map<String, String> read() {
        Map<String, String> files = new LinkedHashMap<>();
        Stream.concat(Stream.of("cluster.yaml", "nodeclasses.yaml", "workers.yaml"), extraFiles.stream())
                .forEach(name -> files.put(name, text(this + "/" + name)));
        Stream.of("kube-proxy.yaml", "flannel.yaml", "coredns.yaml")
                .forEach(name -> files.put(name, text("addons/" + name)));
        return files;
    }

    private static String text(String path) {
        try {
            return Resources.toString(Resources.getResource(Sample.class, path), UTF_8)
                    .replace("\r\n", "\n");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
