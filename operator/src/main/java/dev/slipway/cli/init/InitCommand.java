package dev.slipway.cli.init;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.api.ExceptionMessages;
import dev.slipway.api.Formats;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "init",
        description = "Writes a directory of manifests for slipway create, with the values to fill in marked.",
        sortOptions = false,
        footer = {"", "It never overwrites a file.", "", "Example:", "  slipway init --provider aws clusters/prod"})
public final class InitCommand implements Callable<Integer> {
    private static final String NAME = "[a-z]([-a-z0-9]*[a-z0-9])?";
    private static final String NOT_TEXT_IN_YAML = "y|n|yes|no|on|off|true|false|null";

    @Spec
    private CommandSpec command;

    @Option(
            names = "--provider",
            required = true,
            paramLabel = "aws|gce|azure|incus|hosts",
            description = "Where the machines run.")
    private Sample provider = Sample.AWS;

    @Option(names = "--name", paramLabel = "NAME", description = "The cluster's name (default: the directory's).")
    private @Nullable String name;

    @Parameters(paramLabel = "DIR", description = "The directory, which need not exist.")
    private Path directory = Path.of("");

    @Override
    public Integer call() {
        String cluster = clusterName();
        StartingFiles files = StartingFiles.of(provider, cluster);
        if (Files.exists(directory, LinkOption.NOFOLLOW_LINKS) && !Files.isDirectory(directory)) {
            return refuse(directory + " is not a directory; choose another name");
        }
        List<String> taken = files.texts().keySet().stream()
                .filter(file -> Files.exists(directory.resolve(file), LinkOption.NOFOLLOW_LINKS))
                .toList();
        if (!taken.isEmpty()) {
            return refuse(directory + " already has " + String.join(", ", taken)
                    + ", so nothing was written; choose another directory");
        }
        try {
            write(files.texts());
        } catch (IOException e) {
            return refuse("cannot write in " + directory + ": "
                    + (e instanceof AccessDeniedException ? "permission denied" : ExceptionMessages.describe(e)));
        }
        explain(cluster, files);
        return 0;
    }

    private String clusterName() {
        String chosen = requireNonNullElse(
                name, String.valueOf(directory.toAbsolutePath().normalize().getFileName()));
        // NAME-control-plane is a service account's name on GCE, which has 30 characters. A pool's has 52.
        int longest = provider == Sample.GCE ? 16 : 44;
        if (chosen.length() > longest || !chosen.matches(NAME) || chosen.matches(NOT_TEXT_IN_YAML)) {
            throw new ParameterException(
                    command.commandLine(),
                    "'" + chosen + "' cannot be the cluster's name. Give --name up to " + longest
                            + " lower-case letters, digits"
                            + " and hyphens that start with a letter, and no word like yes or null");
        }
        return chosen;
    }

    /** Writes all or none, so that the same command can be run again. */
    private void write(Map<String, String> texts) throws IOException {
        Files.createDirectories(directory);
        List<Path> made = new ArrayList<>();
        try {
            for (Map.Entry<String, String> text : texts.entrySet()) {
                String mode = text.getKey().equals(StartingFiles.SECRETS) ? "rw-------" : "rw-rw-rw-";
                Path file = Files.createFile(
                        directory.resolve(text.getKey()),
                        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(mode)));
                made.add(file);
                Files.writeString(file, text.getValue());
            }
        } catch (IOException e) {
            for (Path file : made) {
                Files.deleteIfExists(file);
            }
            throw e;
        }
    }

    private void explain(String cluster, StartingFiles files) {
        PrintWriter out = command.commandLine().getOut();
        out.printf("Wrote the Cluster %s to %s. Replace each of these, wherever it occurs:%n%n", cluster, directory);
        int width =
                files.marks().keySet().stream().mapToInt(String::length).max().orElseThrow();
        files.marks().forEach((mark, meaning) -> out.printf("  %-" + width + "s  %s%n", mark, meaning));
        String path = Formats.shellWord(directory.toString());
        out.printf("%ndocs/getting-started/%s.md shows how to get them. Then run:%n%n", provider);
        out.printf("  slipway validate -f %s%n", path);
        out.printf("  slipway create -f %s --kubeconfig-out %<s/admin.kubeconfig --image IMAGE%n", path);
    }

    private int refuse(String message) {
        command.commandLine().getErr().println("error: " + message);
        return 1;
    }
}
