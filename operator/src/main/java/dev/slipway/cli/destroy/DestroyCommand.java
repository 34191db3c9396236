package dev.slipway.cli.destroy;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import dev.slipway.cli.CommandException;
import dev.slipway.cli.KubeconfigFlags;
import dev.slipway.cli.local.Confirmation;
import dev.slipway.cli.local.LocalFlags;
import dev.slipway.cli.local.Progress;
import dev.slipway.cli.local.StateDirectory;
import dev.slipway.cli.offline.FileFlags;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.PrintWriter;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "destroy",
        description = {
            "Takes down a cluster that manages itself, or what an unfinished create or recover left.",
            "Only the backups stay. If it is interrupted or fails, run it again to carry on."
        },
        sortOptions = false,
        footer = {
            "",
            "Examples:",
            "  slipway destroy prod --kubeconfig prod.kubeconfig",
            "  slipway destroy -f prod    # it was never finished, or its API server is down"
        })
public final class DestroyCommand implements Callable<Integer> {
    @Spec
    private CommandSpec command;

    @Parameters(
            arity = "0..1",
            paramLabel = "CLUSTER",
            description = "The Cluster's name (default: that in the files).")
    private @Nullable String name;

    @Mixin
    private KubeconfigFlags kubeconfig = new KubeconfigFlags();

    @ArgGroup(exclusive = false)
    private @Nullable FileFlags files;

    @Option(
            names = "--installation",
            paramLabel = "NAME",
            description = "The name that create was given, if the cluster cannot be asked (default: the Cluster's).")
    private @Nullable String installation;

    @Mixin
    private Confirmation confirmation = new Confirmation();

    @Option(
            names = "--give-up",
            split = ",",
            paramLabel = "HOST",
            description = "Hosts whose servers are gone for good, and so cannot be cleaned.")
    private Set<String> giveUp = new TreeSet<>();

    @Mixin
    private LocalFlags local = new LocalFlags();

    @Override
    public Integer call() {
        if (files == null) {
            String cluster = Optional.ofNullable(name)
                    .orElseThrow(
                            () -> new ParameterException(command.commandLine(), "Give the Cluster's name, or -f DIR"));
            return local.run(
                    command, () -> byName(cluster, given("--namespace") ? kubeconfig.namespaceOrDefault() : null));
        }
        return files.valid(command.commandLine().getErr())
                .map(manifests -> local.run(command, () -> fromFiles(DescribedCluster.of(manifests, name))))
                .orElse(1);
    }

    private int fromFiles(DescribedCluster described) {
        Key key = described.key();
        if (given("--namespace") && !kubeconfig.namespaceOrDefault().equals(key.namespace())) {
            throw new InvalidInputException(
                    "--namespace", "the files put the Cluster in " + key.namespace() + "; leave this out");
        }
        if (namesKubeconfig()) {
            return byName(key.name(), key.namespace());
        }
        String owner = Optional.ofNullable(installation)
                .or(() -> Footprint.installation(key, described.files()))
                .or(() -> only(unfinished(key.name(), key.namespace())).map(StateDirectory.Name::installation))
                .orElse(key.name());
        try (StateDirectory state = local.open(owner, key)) {
            return destroy(state, confirmed(described.subject(state), false), null);
        }
    }

    private int byName(String cluster, @Nullable String namespace) {
        if (!namesKubeconfig()) {
            Optional<Integer> done = only(unfinished(cluster, namespace)).flatMap(found -> carryOn(found, null));
            if (done.isPresent()) {
                return done.get();
            }
        }
        try (KubernetesClient client = kubeconfig.connect(local.route())) {
            Key key = new Key(requireNonNullElse(namespace, client.getNamespace()), cluster);
            RunningCluster running = new RunningCluster(client, key);
            for (StateDirectory.Name found : unfinished(cluster, key.namespace())) {
                Optional<Integer> done = carryOn(found, running);
                if (done.isPresent()) {
                    return done.get();
                }
            }
            return fromCluster(running);
        }
    }

    /** Returns empty if what the directory holds does not count, or is about a cluster at another address. */
    private Optional<Integer> carryOn(StateDirectory.Name found, @Nullable RunningCluster running) {
        try (StateDirectory state = local.open(found.installation(), found.cluster())) {
            if (DescribedCluster.sourceIn(state) == Subject.Source.FILES
                    || (running != null && !Teardown.serverOf(state).equals(Optional.of(running.server())))) {
                return Optional.empty();
            }
            Optional<Boolean> held = Teardown.begun(state)
                    .filter(footprint -> footprint.launchedHere().isEmpty())
                    .flatMap(footprint -> running == null ? Optional.empty() : running.isHeld(state.installation()));
            if (held.equals(Optional.of(false))) {
                // The cluster has been at work since, so the earlier run's copy is out of date.
                state.erase();
                return Optional.empty();
            }
            return Optional.of(destroy(state, confirmed(DescribedCluster.leftIn(state), held.isPresent()), null));
        }
    }

    private int fromCluster(RunningCluster cluster) {
        String server = cluster.server();
        Subject subject = cluster.read();
        if (installation != null && !installation.equals(subject.installation())) {
            throw new InvalidInputException(
                    "--installation",
                    "the cluster at " + server + " is of the installation " + subject.installation()
                            + "; check --kubeconfig");
        }
        try (StateDirectory state = local.open(subject.installation(), subject.cluster())) {
            if (DescribedCluster.sourceIn(state) != Subject.Source.FILES) {
                throw new CommandException(
                        "slipway " + state.checkpoint().orElseThrow().command()
                                + " has not finished with this cluster; run this again with --installation "
                                + state.installation()
                                + " in place of --kubeconfig");
            }
            confirmed(subject, false);
            out().println("Stopping the cluster's operator.");
            return destroy(state, cluster.hold(subject.installation()), server);
        }
    }

    private Subject confirmed(Subject subject, boolean isHeld) {
        Subject seen = new Preview(local, giveUp, out()).show(subject, isHeld);
        confirmation.require(subject.cluster().name(), out());
        return seen;
    }

    private int destroy(StateDirectory state, Subject subject, @Nullable String server) {
        Progress progress = new Progress(out());
        Teardown teardown = new Teardown(state, local, giveUp, progress);
        teardown.begin(subject, server);
        List<CloudSurvey.Found> others;
        try {
            others = teardown.finish().others();
        } catch (CommandException e) {
            throw new CommandException(
                    e.getMessage() + "\nThe cluster is not gone yet. Run the same command again to carry on."
                            + " The controllers' log is " + state.logFile());
        }
        progress.step("Done. No instance, disk or load balancer member that is known to be Cluster "
                + subject.cluster().name() + "'s is left."
                + (others.isEmpty()
                        ? ""
                        : " The installation still has " + others.size()
                                + (others.size() == 1 ? " instance." : " instances.")));
        new Preview(local, giveUp, out()).printOthers(others);
        return 0;
    }

    private List<StateDirectory.Name> unfinished(String cluster, @Nullable String namespace) {
        return local.unfinished().stream()
                .filter(found -> found.cluster().name().equals(cluster)
                        && (namespace == null || found.cluster().namespace().equals(namespace))
                        && (installation == null || found.installation().equals(installation)))
                .toList();
    }

    private static Optional<StateDirectory.Name> only(List<StateDirectory.Name> unfinished) {
        if (unfinished.size() > 1) {
            throw new CommandException("commands are unfinished for several clusters of this name; add "
                    + unfinished.stream()
                            .map(found -> "--installation " + found.installation() + " -n "
                                    + found.cluster().namespace())
                            .collect(Collectors.joining(", or ")));
        }
        return unfinished.stream().findFirst();
    }

    private boolean namesKubeconfig() {
        return given("--kubeconfig") || given("--context");
    }

    private boolean given(String flag) {
        return command.commandLine().getParseResult().hasMatchedOption(flag);
    }

    private PrintWriter out() {
        return command.commandLine().getOut();
    }
}
