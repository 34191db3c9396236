package dev.slipway.cli.recover;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.api.InvalidInputException;
import dev.slipway.api.StorageLocation;
import dev.slipway.cli.CommandException;
import dev.slipway.cli.DefaultObjectStores;
import dev.slipway.cli.KubeconfigFlags;
import dev.slipway.cli.backup.BackupCommand;
import dev.slipway.cli.backup.BackupLocationFlags;
import dev.slipway.cli.create.HandoverFlags;
import dev.slipway.cli.create.Waits;
import dev.slipway.cli.local.Confirmation;
import dev.slipway.cli.local.LocalFlags;
import dev.slipway.cli.local.Progress;
import dev.slipway.cli.local.StateDirectory;
import dev.slipway.cli.manifest.Manifest;
import dev.slipway.cli.offline.FileFlags;
import dev.slipway.cloud.storage.ObjectStore;
import dev.slipway.cloud.storage.StorageException;
import dev.slipway.etcd.backup.Archive;
import dev.slipway.etcd.backup.BackupException;
import dev.slipway.etcd.backup.Lineage;
import dev.slipway.etcd.backup.ObjectManifest;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
        name = "recover",
        description = {
            "Restores a cluster that manages itself and has lost its control plane, or gives a cluster whose management"
                    + " cluster is lost to a new one.",
            "If it is interrupted or fails, run it again to carry on."
        },
        sortOptions = false,
        footer = {
            "",
            "Examples:",
            "  slipway recover s3://backups/prod/ --identity key.txt --kubeconfig-out prod.kubeconfig",
            "  slipway recover s3://backups/prod/ --identity key.txt --to-kubeconfig new.kubeconfig"
        })
public final class RecoverCommand implements Callable<Integer> {
    private final Function<StorageLocation, ObjectStore> stores;

    @Spec
    private CommandSpec command;

    @Mixin
    private BackupLocationFlags where = new BackupLocationFlags();

    @Option(names = "--identity", required = true, paramLabel = "FILE", description = "The file that age-keygen wrote.")
    private Path identityFile = Path.of("");

    @Option(
            names = "--cluster",
            paramLabel = "[NAMESPACE/]NAME",
            description = "The Cluster or EtcdCluster, if the location has backups of several.")
    private @Nullable String cluster;

    @Option(
            names = "--objects",
            paramLabel = "objects/NAME",
            description = "The backup of Slipway's objects to start from (default: the newest).")
    private @Nullable String objects;

    @Mixin
    private Confirmation confirmation = new Confirmation();

    @Mixin
    private LocalFlags local = new LocalFlags();

    @ArgGroup(exclusive = false, heading = "%nTo restore a cluster that manages itself:%n")
    private @Nullable HandoverFlags handover;

    @ArgGroup(exclusive = false, heading = "")
    private @Nullable RecoverFlags flags;

    @ArgGroup(exclusive = false, heading = "%nTo add or correct Hosts, NodeClasses, Secrets and ConfigMaps:%n")
    private @Nullable FileFlags files;

    @Option(
            names = "--to-kubeconfig",
            paramLabel = "FILE",
            description = "Restore nothing, and put the objects into the management cluster of this kubeconfig.")
    private @Nullable Path toKubeconfig;

    RecoverCommand() {
        this(DefaultObjectStores::openAsUser);
    }

    RecoverCommand(Function<StorageLocation, ObjectStore> stores) {
        this.stores = stores;
    }

    @Override
    public Integer call() {
        CommandLine line = command.commandLine();
        if ((handover == null) == (toKubeconfig == null)) {
            throw new ParameterException(
                    line,
                    "give either --kubeconfig-out, to restore a cluster that manages itself, or --to-kubeconfig, if its"
                            + " management cluster is lost");
        }
        if (toKubeconfig != null && flags != null) {
            throw new ParameterException(
                    line,
                    "--to-kubeconfig restores no data, so leave out --backup, --skip-backup, --give-up and "
                            + RecoverFlags.EVEN_IF_RUNNING);
        }
        StorageLocation location = where.locate(line);
        String identity = BackupCommand.readIdentity(identityFile, line);
        Optional<List<Manifest>> additions = files == null ? Optional.of(List.of()) : files.valid(line.getErr());
        return additions.isEmpty() ? 1 : local.run(command, () -> recover(location, identity, additions.get()));
    }

    private int recover(StorageLocation location, String identity, List<Manifest> additions) {
        PrintWriter out = command.commandLine().getOut();
        try (Archive archive = open(location)) {
            ObjectManifest manifest = BackupChoice.objects(archive, cluster, objects);
            Lineage lineage = manifest.lineage();
            try (StateDirectory state = local.open(lineage.installation(), BackupChoice.keyOf(lineage))) {
                Waits waits = new Waits(new Progress(out), InstantSource.system());
                run(new Recovery(
                        archive, location, identity, manifest, additions, state, local, confirmation, out, waits));
                return 0;
            }
        } catch (BackupException | StorageException e) {
            throw new CommandException(String.valueOf(e.getMessage()));
        }
    }

    private void run(Recovery recovery) {
        if (handover != null) {
            new SelfManagedRecovery(
                            recovery,
                            requireNonNullElse(flags, new RecoverFlags()),
                            handover,
                            objects != null,
                            command.commandLine().getParseResult().hasMatchedOption("--image"))
                    .run();
            return;
        }
        try (KubernetesClient client =
                KubeconfigFlags.connect("--to-kubeconfig", requireNonNull(toKubeconfig), local.route())) {
            new NewManagementCluster(recovery, client).run();
        }
    }

    private Archive open(StorageLocation location) {
        try {
            return new Archive(stores.apply(location));
        } catch (InvalidInputException e) {
            throw new CommandException(BackupLocationFlags.inTermsOfArguments(e));
        }
    }
}
