package dev.slipway.cli.local;

import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import dev.slipway.cli.CommandException;
import dev.slipway.cli.JumpFlags;
import dev.slipway.cli.Providers;
import dev.slipway.cloud.CloudException;
import dev.slipway.kube.ApiErrors;
import dev.slipway.kube.StaleException;
import dev.slipway.route.Route;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** The flags of every command that runs the controllers on the user's computer. */
public final class LocalFlags {
    @Option(
            names = "--state-dir",
            paramLabel = "DIR",
            description = "Where an unfinished command keeps its objects and keys (default: ~/.local/state/slipway).")
    private @Nullable Path stateDir;

    @Mixin
    private Providers providers = new Providers();

    @Mixin
    private JumpFlags jump = new JumpFlags();

    private Route route = Route.DIRECT;

    /** Returns the route that {@link #run} has opened. */
    public Route route() {
        return route;
    }

    public Providers providers() {
        return providers;
    }

    /** Locks the cluster's state directory, and sends the log there from now on. */
    public StateDirectory open(String installation, Key cluster) {
        StateDirectory state = new StateDirectory(root(), new StateDirectory.Name(installation, cluster));
        LogFile.use(state.logFile());
        return state;
    }

    public List<StateDirectory.Name> unfinished() {
        return StateDirectory.unfinished(root());
    }

    public Optional<Checkpoint> checkpointOf(StateDirectory.Name name) {
        return StateDirectory.checkpoint(root(), name);
    }

    /** Runs a command, with the route open. An expected failure is printed as one line, and gives the exit code 1. */
    public int run(CommandSpec command, IntSupplier work) {
        String failure;
        try {
            providers.urls().forEach((flag, url) -> {
                if (!url.matches("https?://\\S+")) {
                    throw new InvalidInputException(flag, "must be an http or https URL");
                }
            });
            try (Route opened = jump.open(command.commandLine().getErr())) {
                route = opened;
                return work.getAsInt();
            }
        } catch (KubernetesClientException e) {
            failure = ApiErrors.describe(e);
        } catch (CloudException | CommandException | InvalidInputException | StaleException | UncheckedIOException e) {
            failure = e.getMessage();
        } finally {
            LogFile.stop();
        }
        command.commandLine().getErr().println("error: " + failure);
        return 1;
    }

    private Path root() {
        if (stateDir != null) {
            return stateDir;
        }
        String configured = System.getenv("XDG_STATE_HOME");
        if (configured != null && configured.startsWith("/")) {
            return Path.of(configured, "slipway");
        }
        // Java takes user.home from the password file, but every other program follows HOME.
        String home = System.getenv("HOME");
        return Path.of(home == null || home.isEmpty() ? System.getProperty("user.home") : home, ".local/state/slipway");
    }
}
