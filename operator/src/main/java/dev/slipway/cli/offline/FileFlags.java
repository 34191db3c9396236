package dev.slipway.cli.offline;

import dev.slipway.cli.manifest.Manifest;
import dev.slipway.cli.manifest.ManifestReader;
import dev.slipway.cli.schema.CrdSchemas;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import picocli.CommandLine.Option;

public final class FileFlags {
    @Option(
            names = {"-f", "--filename"},
            required = true,
            paramLabel = "FILE|DIR|-",
            description =
                    "A file, a directory of .yaml, .yml and .json files, or - for standard input. May be repeated.")
    private List<Path> paths = new ArrayList<>();

    @Option(
            names = {"-R", "--recursive"},
            description = "Read the directories below a directory too.")
    private boolean recursive;

    /** Returns Slipway's objects, ConfigMaps and Secrets. If any is invalid, it prints why and returns empty. */
    public Optional<List<Manifest>> valid(PrintWriter err) {
        Validation validation = validate();
        return validation.report(err, this) ? Optional.of(validation.manifests()) : Optional.empty();
    }

    /** Like {@link #valid}, but it also returns the objects of other kinds, which are not checked. */
    public Optional<List<Manifest>> validWithOtherKinds(PrintWriter err) {
        ManifestReader manifests = read(manifest -> true);
        return new Validation(manifests, new CrdSchemas()).report(err, this)
                ? Optional.of(manifests.kept())
                : Optional.empty();
    }

    /** Returns whether the file, once it exists, would be read as a manifest. */
    public boolean wouldRead(Path file) {
        Path absolute = file.toAbsolutePath().normalize();
        return ManifestReader.hasManifestName(file)
                && paths.stream()
                        .map(path -> path.toAbsolutePath().normalize())
                        .anyMatch(path -> recursive ? absolute.startsWith(path) : path.equals(absolute.getParent()));
    }

    Validation validate() {
        CrdSchemas schemas = new CrdSchemas();
        return new Validation(read(manifest -> Validation.covers(manifest, schemas)), schemas);
    }

    private ManifestReader read(Predicate<Manifest> wanted) {
        ManifestReader manifests = new ManifestReader(wanted);
        for (Path path : paths) {
            if (path.toString().equals("-")) {
                manifests.read("<stdin>", System.in);
            } else {
                manifests.read(path, recursive);
            }
        }
        return manifests;
    }

    @Override
    public String toString() {
        return paths.stream().map(Path::toString).collect(Collectors.joining(", "));
    }
}
