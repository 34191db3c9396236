package dev.slipway.cli.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.api.InvalidInputException;
import dev.slipway.api.StorageLocation;
import dev.slipway.cli.DefaultObjectStores;
import dev.slipway.cloud.storage.ObjectStore;
import dev.slipway.cloud.storage.StorageException;
import dev.slipway.etcd.backup.Archive;
import dev.slipway.etcd.backup.BackupDownload;
import dev.slipway.etcd.backup.BackupException;
import dev.slipway.etcd.backup.BackupName;
import dev.slipway.etcd.backup.Manifest;
import dev.slipway.etcd.backup.ObjectArchive;
import dev.slipway.etcd.backup.ObjectManifest;
import dev.slipway.etcd.backup.SealedKeys;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "backup",
        description =
                "Reads etcd backups straight from their bucket, with your own cloud credentials and no Kubernetes.",
        footer = {
            "",
            "Examples:",
            "  slipway backup list s3://backups/main/",
            "  slipway backup verify s3://backups/main/ --identity key.txt",
            "  slipway backup fetch s3://backups/main/ NAME --output DIR"
        })
public final class BackupCommand {
    private static final String NAME_HELP = "The backup. Defaults to the newest, if all are of one cluster.";
    private static final String IDENTITY_HELP =
            "The file that age-keygen wrote, to open the snapshot and the cluster's keys.";

    private final Function<StorageLocation, ObjectStore> stores;

    @Spec
    private CommandSpec command;

    BackupCommand() {
        this(DefaultObjectStores::openAsUser);
    }

    BackupCommand(Function<StorageLocation, ObjectStore> stores) {
        this.stores = stores;
    }

    private interface ArchiveAction {
        int on(Archive archive, PrintWriter out) throws IOException;
    }

    @Command(description = "Lists the backups of etcd and then those of Slipway's objects, oldest first.")
    int list(
            @Mixin BackupLocationFlags where,
            @Option(names = "--names", description = "Print only the names of the backups of etcd.")
                    boolean namesOnly) {
        return run(where, (archive, out) -> {
            List<BackupName> names = allIn(archive);
            if (namesOnly) {
                names.forEach(out::println);
            } else {
                BackupTable.print(archive, names, out);
                List<BackupName> objects = archive.objects().names();
                if (!objects.isEmpty()) {
                    out.println();
                    BackupTable.print(archive.objects(), objects, out);
                }
            }
            return 0;
        });
    }

    @Command(description = "Reads a whole backup and checks it. Exits with 1 if it is damaged.")
    int verify(
            @Mixin BackupLocationFlags where,
            @Parameters(index = "1", arity = "0..1", paramLabel = "NAME", description = NAME_HELP) @Nullable
                    String name,
            @Option(names = "--all", description = "Check every backup.") boolean all,
            @Option(names = "--identity", paramLabel = "FILE", description = IDENTITY_HELP) @Nullable Path identity) {
        if (all && name != null) {
            throw new ParameterException(command.commandLine(), "give NAME or --all, not both");
        }
        String key = readIdentity(identity);
        return run(where, (archive, out) -> {
            int status = 0;
            for (String each : toVerify(archive, name, all)) {
                try {
                    String verdict = ObjectArchive.parse(each)
                            .map(objects -> check(archive.objects(), objects, key))
                            .orElseGet(() -> check(archive, archive.manifest(choose(archive, each)), key));
                    out.println(each + ": " + verdict);
                } catch (BackupException e) {
                    out.println(each + ": FAILED: " + e.getMessage());
                    status = 1;
                }
                out.flush();
            }
            return status;
        });
    }

    @Command(description = "Downloads a backup into a directory, and checks it.")
    int fetch(
            @Mixin BackupLocationFlags where,
            @Parameters(index = "1", arity = "0..1", paramLabel = "NAME", description = NAME_HELP) @Nullable
                    String name,
            @Option(
                            names = {"-o", "--output"},
                            paramLabel = "DIR",
                            description = "Where to put it (default: a directory of the backup's name).")
                    @Nullable
                    Path output,
            @Option(names = "--identity", paramLabel = "FILE", description = IDENTITY_HELP) @Nullable Path identity) {
        String key = readIdentity(identity);
        return run(where, (archive, out) -> {
            Optional<BackupName> objects = Optional.ofNullable(name).flatMap(ObjectArchive::parse);
            if (objects.isPresent()) {
                ObjectManifest manifest = archive.objects().manifest(objects.get());
                Path directory = requireNonNullElse(output, Path.of(manifest.path()));
                BackupDownload.into(directory, archive.objects(), manifest, key).forEach(out::println);
                return 0;
            }
            Manifest manifest = archive.manifest(choose(archive, name));
            Path directory = requireNonNullElse(output, Path.of(manifest.name().toString()));
            BackupDownload.into(directory, archive, manifest, key).forEach(out::println);
            if (key == null && manifest.encryption() != null) {
                command.commandLine().getErr().println("The snapshot is still encrypted; --identity decrypts it.");
            }
            return 0;
        });
    }

    /** Without a name, the newest backup of the objects is checked too, because a recovery needs both. */
    private static List<String> toVerify(Archive archive, @Nullable String name, boolean all) {
        if (name != null) {
            return List.of(
                    ObjectArchive.parse(name).isPresent()
                            ? name
                            : choose(archive, name).toString());
        }
        List<BackupName> snapshots = all ? allIn(archive) : List.of(choose(archive, null));
        List<BackupName> objects = archive.objects().names();
        return Stream.concat(
                        snapshots.stream().map(BackupName::toString),
                        objects.stream()
                                .skip(all ? 0 : Math.max(0, objects.size() - 1))
                                .map(each -> ObjectArchive.FOLDER + each))
                .toList();
    }

    private static String check(ObjectArchive archive, BackupName name, @Nullable String identity) {
        ObjectManifest manifest = archive.manifest(name);
        var unused = identity == null ? archive.read(manifest) : archive.open(manifest, identity);
        return "ok; its " + manifest.objects() + " objects " + (identity == null ? "are encrypted" : "open");
    }

    private static String check(Archive archive, Manifest manifest, @Nullable String identity) {
        String password = identity == null ? null : BackupDownload.password(archive, manifest, identity);
        archive.openSnapshot(manifest, password, OutputStream.nullOutputStream());
        Optional<byte[]> keys = archive.readKeys(manifest);
        boolean hasPassword = archive.readPassword(manifest).isPresent();
        List<String> facts = new ArrayList<>(List.of("ok"));
        if (keys.isEmpty()) {
            facts.add("it holds no keys");
        } else if (identity == null) {
            facts.add("its keys are intact (give --identity to test your key too)");
        } else {
            var unused = SealedKeys.open(keys.get(), identity);
            facts.add("its keys open");
        }
        if (manifest.encryption() == null) {
            facts.add("its snapshot is not encrypted");
        } else if (password != null) {
            facts.add("its snapshot decrypts");
        } else {
            facts.add("its snapshot is encrypted" + (hasPassword ? "" : ", and opens only with the cluster's etcd CA"));
        }
        if (manifest.keysWarning() != null) {
            String warning = "when it was taken, " + manifest.keysWarning();
            if (identity != null && keys.isEmpty()) {
                throw new BackupException("it holds no keys: " + warning);
            }
            facts.add(warning);
        }
        return String.join("; ", facts);
    }

    private static List<BackupName> allIn(Archive archive) {
        List<BackupName> names = archive.names();
        if (names.isEmpty()) {
            throw new BackupException(
                    "there are no backups directly in " + archive.store().url() + "; check the prefix");
        }
        return names;
    }

    private static BackupName choose(Archive archive, @Nullable String name) {
        String hint = "slipway backup list " + archive.store().url();
        if (name != null) {
            return BackupName.parse(name.replaceFirst("/$", ""))
                    .orElseThrow(() -> new BackupException("'" + name + "' is no backup's name; see " + hint));
        }
        List<BackupName> names = allIn(archive);
        // The newest backup may be of an empty cluster that was made by mistake in the lost one's place.
        if (names.stream().map(BackupName::tag).distinct().count() > 1) {
            throw new BackupException("these backups are of more than one cluster ID; name one from " + hint);
        }
        return names.get(names.size() - 1);
    }

    private int run(BackupLocationFlags where, ArchiveAction work) {
        StorageLocation location = where.locate(command.commandLine());
        PrintWriter out = command.commandLine().getOut();
        String failure;
        try (var archive = new Archive(stores.apply(location))) {
            return work.on(archive, out);
        } catch (InvalidInputException e) {
            failure = BackupLocationFlags.inTermsOfArguments(e);
        } catch (BackupException | StorageException e) {
            failure = e.getMessage();
        } catch (IOException e) {
            failure = "cannot write the files: " + e;
        } catch (UncheckedIOException e) {
            failure = "cannot write the files: " + e.getCause();
        } finally {
            out.flush();
        }
        command.commandLine().getErr().println(failure);
        return 1;
    }

    private @Nullable String readIdentity(@Nullable Path file) {
        return file == null ? null : readIdentity(file, command.commandLine());
    }

    /** Returns the text of the file that {@code --identity} names. */
    public static String readIdentity(Path file, CommandLine command) {
        try {
            return new String(Files.readAllBytes(file), UTF_8);
        } catch (IOException e) {
            // The argument is not printed, because the user may have passed the key itself.
            throw new ParameterException(command, "--identity must name a file that can be read");
        }
    }
}
