package dev.slipway.cli;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import dev.slipway.cloud.CloudException;
import dev.slipway.kube.ApiErrors;
import dev.slipway.kube.client.Clients;
import dev.slipway.kube.client.ServerClock;
import dev.slipway.route.Route;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Locale;
import java.util.function.ToIntBiFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** kubectl's flags for choosing a cluster and a namespace, and the client that they give. */
public final class KubeconfigFlags {
    @Option(
            names = {"-n", "--namespace"},
            paramLabel = "NAME",
            description = "The namespace (default: the context's).")
    private @Nullable String namespace;

    @Option(
            names = "--context",
            paramLabel = "NAME",
            description = "The kubeconfig's context (default: the current one).")
    private @Nullable String context;

    @Option(
            names = "--kubeconfig",
            paramLabel = "FILE",
            description = "The kubeconfig (default: KUBECONFIG, or ~/.kube/config).")
    private @Nullable Path kubeconfig;

    /** Runs a command against the cluster. An expected failure is printed as one line, and gives the exit code 1. */
    public int run(CommandSpec command, JumpFlags jump, ToIntBiFunction<KubernetesClient, Route> work) {
        try (Route route = jump.open(command.commandLine().getErr());
                KubernetesClient client = connect(route)) {
            return work.applyAsInt(client, route);
        } catch (KubernetesClientException e) {
            return refuse(
                    command,
                    ApiErrors.describe(e) + (e.getCode() == 404 ? "; is Slipway installed in this cluster?" : ""));
        } catch (CloudException | CommandException | InvalidInputException e) {
            return refuse(command, String.valueOf(e.getMessage()));
        }
    }

    /** Returns the namespace of a command that reads no kubeconfig. */
    public String namespaceOrDefault() {
        return requireNonNullElse(namespace, "default");
    }

    /** @param given a name, or {@code KIND/NAME} as kubectl and {@code slipway status} print it */
    static <T extends HasMetadata> T get(KubernetesClient client, Class<T> kind, String given) {
        String name = given.replaceFirst("(?i)^" + HasMetadata.getKind(kind) + "s?(\\.slipway\\.dev)?/", "");
        if (!name.matches("[a-z0-9][-a-z0-9.]*")) {
            throw new InvalidInputException(
                    HasMetadata.getKind(kind).toUpperCase(Locale.ROOT),
                    "must be a name of lower-case letters, digits, '-' and '.'; give the namespace with --namespace");
        }
        T object = client.resources(kind).withName(name).get();
        if (object == null) {
            throw new CommandException("there is no " + HasMetadata.getKind(kind) + " "
                    + new Key(client.getNamespace(), name) + "; check the name and --namespace");
        }
        return object;
    }

    private static int refuse(CommandSpec command, String message) {
        command.commandLine().getErr().println("error: " + message);
        return 1;
    }

    public KubernetesClient connect(Route route) {
        Config config = load("--kubeconfig", kubeconfig, "--context", context);
        config.setNamespace(requireNonNullElse(namespace, requireNonNullElse(config.getNamespace(), "default")));
        return connect(config, route);
    }

    /** Connects to the current context of a file that another flag names. */
    public static KubernetesClient connect(String flag, Path file, Route route) {
        return connect(load(flag, file, null, null), route);
    }

    public static KubernetesClient connect(Config config, Route route) {
        return Clients.create(config, new ServerClock(InstantSource.system()), route);
    }

    /** @param contextFlag null if the command has none */
    public static Config load(
            String fileFlag, @Nullable Path file, @Nullable String contextFlag, @Nullable String context) {
        if (file != null && !Files.isRegularFile(file)) {
            throw new InvalidInputException(fileFlag, "there is no file " + file);
        }
        Config config = file == null ? Config.autoConfigure(context) : Config.fromKubeconfig(context, file.toFile());
        String current = config.getCurrentContext() == null
                ? null
                : config.getCurrentContext().getName();
        if (file != null && current == null && context == null) {
            throw new InvalidInputException(
                    fileFlag,
                    file + " has no current context; "
                            + (contextFlag == null ? "run kubectl config use-context" : "add " + contextFlag));
        }
        // fabric8 would silently use its default cluster.
        if (contextFlag != null && context != null && !context.equals(current)) {
            throw new InvalidInputException(contextFlag, "the kubeconfig has no context " + context);
        }
        return config;
    }
}
