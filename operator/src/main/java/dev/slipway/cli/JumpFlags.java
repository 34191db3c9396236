package dev.slipway.cli;

import dev.slipway.api.InvalidInputException;
import dev.slipway.route.JumpHost;
import dev.slipway.route.Route;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** The flags that say how a command reaches machines. */
public final class JumpFlags {
    @Option(
            names = "--jump-host",
            paramLabel = "[USER@]HOST[:PORT]",
            description = "Reach machines, clusters, Hosts and Incus through this SSH server, with your own ssh.")
    private @Nullable String destination;

    @Option(
            names = "--ssh-config",
            paramLabel = "FILE",
            description = "ssh's configuration for --jump-host (default: ~/.ssh/config).")
    private @Nullable Path config;

    /** Runs a command over the route. Bad input is printed as one line, and gives the exit code 1. */
    public int run(CommandSpec command, ToIntFunction<Route> work) {
        PrintWriter errors = command.commandLine().getErr();
        try (Route route = open(errors)) {
            return work.applyAsInt(route);
        } catch (InvalidInputException e) {
            errors.println("error: " + e.getMessage());
            return 1;
        }
    }

    /**
     * Logs in to the jump host, if there is one. ssh may ask its usual questions on the terminal. Close the result.
     *
     * @param errors where ssh's messages go
     * @throws InvalidInputException if the flags are wrong, or ssh cannot log in
     */
    public Route open(PrintWriter errors) {
        if (destination == null) {
            if (config != null) {
                throw new InvalidInputException("--ssh-config", "applies only to a jump host; add --jump-host");
            }
            return Route.DIRECT;
        }
        if (!destination.matches("[^-\\s]\\S*")) {
            throw new InvalidInputException(
                    "--jump-host",
                    "must be [USER@]HOST[:PORT], or a Host of your ssh configuration; put options there");
        }
        if (config != null && !Files.isReadable(config)) {
            throw new InvalidInputException("--ssh-config", "cannot read the file " + config);
        }
        try {
            return JumpHost.open(destination, config == null ? null : config.toString(), errors::println);
        } catch (IOException e) {
            throw new InvalidInputException(
                    "--jump-host", "ssh could not log in to " + destination + ": " + e.getMessage());
        }
    }
}
