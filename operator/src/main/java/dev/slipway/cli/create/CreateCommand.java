package dev.slipway.cli.create;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.api.InvalidInputException;
import dev.slipway.cli.install.OperatorManifests;
import dev.slipway.cli.local.LocalFlags;
import dev.slipway.cli.local.Progress;
import dev.slipway.cli.local.StateDirectory;
import dev.slipway.cli.manifest.Diagnostic;
import dev.slipway.cli.manifest.Manifest;
import dev.slipway.cli.offline.FileFlags;
import java.io.PrintWriter;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "create",
        description = {
            "Builds a cluster from manifests, with no management cluster, and leaves it managing itself.",
            "If it is interrupted or fails, run it again to carry on."
        },
        sortOptions = false,
        footer = {
            "",
            "Example:",
            "  slipway create -f prod --kubeconfig-out prod.kubeconfig \\",
            "    --image registry.example/slipway:0.2.0 --jump-host admin@bastion.example"
        })
public final class CreateCommand implements Callable<Integer> {
    @Spec
    private CommandSpec command;

    @Mixin
    private FileFlags fileFlags = new FileFlags();

    @Mixin
    private HandoverFlags flags = new HandoverFlags();

    @Option(
            names = "--installation",
            paramLabel = "NAME",
            description = "The operator's name, which must be unique in its cloud accounts (default: the Cluster's).")
    private @Nullable String installation;

    @Mixin
    private LocalFlags local = new LocalFlags();

    @Override
    public Integer call() {
        Optional<List<Manifest>> manifests =
                fileFlags.validWithOtherKinds(command.commandLine().getErr());
        return manifests.isEmpty() ? 1 : local.run(command, () -> create(ClusterFiles.of(manifests.get())));
    }

    private int create(ClusterFiles files) {
        PrintWriter out = command.commandLine().getOut();
        List<Diagnostic> errors = files.check();
        errors.forEach(command.commandLine().getErr()::println);
        if (!errors.isEmpty()) {
            return 1;
        }
        if (fileFlags.wouldRead(flags.kubeconfig())) {
            throw new InvalidInputException(
                    "--kubeconfig-out", "would be read as one of the manifests; put it outside their directory");
        }
        var operator = new OperatorManifests(
                installation(files),
                List.copyOf(files.namespaces()),
                flags.image(),
                local.providers().arguments());
        try (StateDirectory state = local.open(operator.installation(), files.key())) {
            new Creation(files, operator, state, local, flags, out, new Progress(out)).run();
            return 0;
        }
    }

    private String installation(ClusterFiles files) {
        if (installation != null && !installation.matches("[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?")) {
            throw new InvalidInputException(
                    "--installation", "must be at most 63 lower-case letters, digits and dashes, such as prod");
        }
        return requireNonNullElse(installation, files.key().name());
    }
}
