package dev.slipway.cli.move;

import dev.slipway.api.Formats;
import dev.slipway.api.InvalidInputException;
import dev.slipway.cli.CommandException;
import dev.slipway.cli.JumpFlags;
import dev.slipway.cli.KubeconfigFlags;
import dev.slipway.kube.ApiErrors;
import dev.slipway.route.Route;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "move",
        sortOptions = false,
        description = "Hands Slipway's objects and keys to the operator of another cluster, and replaces no machine.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class MoveCommand implements Callable<Integer> {
    @Option(
            names = "--to-kubeconfig",
            paramLabel = "FILE",
            required = true,
            description = "The kubeconfig of the destination.")
    private Path toKubeconfig;

    @Option(
            names = "--to-context",
            paramLabel = "NAME",
            description = "The destination's context (default: the current one).")
    private @Nullable String toContext;

    @Option(
            names = "--kubeconfig",
            paramLabel = "FILE",
            description = "The kubeconfig of the source (default: KUBECONFIG, or ~/.kube/config).")
    private @Nullable Path kubeconfig;

    @Option(names = "--context", paramLabel = "NAME", description = "The source's context (default: the current one).")
    private @Nullable String context;

    @Option(
            names = {"-n", "--namespace"},
            paramLabel = "NAME",
            split = ",",
            description = "The namespaces to move (default: every one that has Slipway's objects).")
    private Set<String> namespaces = new TreeSet<>();

    @Option(names = "--dry-run", description = "Check, list what would move, and change nothing.")
    private boolean dryRun;

    @Option(names = "--abort", description = "Undo a move that was interrupted before the source gave up its objects.")
    private boolean abort;

    @Option(
            names = "--timeout",
            paramLabel = "DURATION",
            description = "How long the source's operator may take to finish what it is doing (default: 5m).")
    private String timeout = "5m";

    @Mixin
    private JumpFlags jump;

    @Spec
    private CommandSpec command;

    @Override
    public Integer call() {
        return jump.run(command, this::run);
    }

    private int run(Route route) {
        checkFlags();
        Config from = KubeconfigFlags.load("--kubeconfig", kubeconfig, "--context", context);
        Config to = KubeconfigFlags.load("--to-kubeconfig", toKubeconfig, "--to-context", toContext);
        try (KubernetesClient source = KubeconfigFlags.connect(from, route);
                KubernetesClient destination = KubeconfigFlags.connect(to, route)) {
            Move move = new Move(
                    source,
                    destination,
                    namespaces,
                    Formats.duration(timeout),
                    command.commandLine().getOut());
            if (abort) {
                move.abort();
            } else if (dryRun) {
                move.describe();
            } else {
                move.run();
            }
            return 0;
        } catch (Refusal e) {
            e.problems().forEach(this::error);
        } catch (CommandException e) {
            error(String.valueOf(e.getMessage()));
        } catch (KubernetesClientException e) {
            error(ApiErrors.describe(e));
        }
        return 1;
    }

    private void checkFlags() {
        if (abort && dryRun) {
            throw new InvalidInputException("--abort", "has no dry run; give only one of the two");
        }
        if (!timeout.matches("[1-9]\\d{0,4}[smh]")) {
            throw new InvalidInputException("--timeout", "must be seconds, minutes or hours, such as 10m");
        }
        if (!namespaces.stream().allMatch(name -> name.matches("[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?"))) {
            throw new InvalidInputException("--namespace", "must be names of lower-case letters, digits and '-'");
        }
    }

    private void error(String message) {
        command.commandLine().getErr().println("error: " + message);
    }
}
