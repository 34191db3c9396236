package dev.slipway.cli.create;

import static dev.slipway.api.Formats.shellWord;

import dev.slipway.api.InvalidInputException;
import dev.slipway.cli.CommandException;
import dev.slipway.cli.create.Handover.Stage;
import dev.slipway.cli.install.OperatorManifests;
import dev.slipway.cli.local.Checkpoint;
import dev.slipway.cli.local.LocalFlags;
import dev.slipway.cli.local.LocalOperator;
import dev.slipway.cli.local.Progress;
import dev.slipway.cli.local.StateDirectory;
import dev.slipway.cloud.CloudException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.time.InstantSource;
import java.util.List;

/** The steps of {@code slipway create}. Each can be repeated, and the {@link Stage} says which must not be. */
record Creation(
        ClusterFiles files,
        OperatorManifests operator,
        StateDirectory state,
        LocalFlags local,
        HandoverFlags flags,
        PrintWriter out,
        Progress progress) {
    private static final String COMMAND = "create";
    private static final int STEPS = 7;

    void run() {
        String unfinished = state.checkpoint().map(Checkpoint::command).orElse(COMMAND);
        if (!unfinished.equals(COMMAND)) {
            throw new CommandException("slipway " + unfinished + " has not finished with this cluster; run it again");
        }
        var checks = new Preconditions(files, state, local, new KubeconfigFile(flags.kubeconfig()), out);
        if (state.checkpoint().isEmpty() && checks.isCreated()) {
            out.println("Cluster " + state.cluster().name() + " has been created already, and manages itself."
                    + " Nothing was changed.\nTo apply edits, use kubectl with " + flags.kubeconfig() + ".");
            return;
        }
        try (Handover handover = new Handover(Handover.Purpose.CREATE, state, local, flags, progress)) {
            if (handover.stage() == Stage.LOCAL) {
                step(1, "Checking the account and the network");
                checks.require(handover);
            }
            out.println(state.checkpoint().isEmpty() ? "\nThis creates:" : "\nCarrying on with:");
            new Summary(files).lines(operator).forEach(line -> out.println("  " + line));
            new Summary(files).warning().ifPresent(out::println);
            local.unfinished().stream()
                    .filter(other -> !other.cluster().equals(state.cluster()))
                    .forEach(other -> out.println("A command for Cluster " + other.cluster()
                            + " is unfinished too, and its machines may still be running."));
            out.println();
            state.save(state.checkpoint()
                    .orElse(new Checkpoint(COMMAND, Stage.LOCAL.value()))
                    .with(Preconditions.ENDPOINT, files.endpoint()));
            Thread onInterrupt = new Thread(() -> out.println("\nInterrupted. " + advice()));
            Runtime.getRuntime().addShutdownHook(onInterrupt);
            try {
                create(handover);
            } catch (CloudException | CommandException | InvalidInputException | UncheckedIOException e) {
                throw new CommandException(e.getMessage() + "\n" + advice());
            } finally {
                Runtime.getRuntime().removeShutdownHook(onInterrupt);
            }
        }
    }

    private void create(Handover handover) {
        Waits waits = new Waits(progress, InstantSource.system());
        Stage found = handover.stage();
        var build = new ControlPlaneBuild(files, state.objects(), waits);
        if (found != Stage.HANDED_OVER) {
            build.applyFiles();
        }
        if (found == Stage.LOCAL) {
            build.deleteMachinesThatFailedToBoot();
            buildControlPlane(build, handover);
        } else {
            step(3, "Checking the operator's installation");
            handover.install(operator, files.forOperator());
            if (found == Stage.STOPPED) {
                handover.awaitOperator();
            }
        }
        step(6, "Handing the objects and keys over to the cluster");
        handover.transfer();

        step(7, "Applying the other manifests, and waiting for the workers");
        ObjectApplier applier = new ObjectApplier(handover.client());
        waits.retry("the cluster to accept the manifests", () -> applier.apply(files.json()));
        List<String> leftToDo = handover.awaitWorkers();
        handover.backUp();
        state.erase();
        report(leftToDo);
    }

    private void buildControlPlane(ControlPlaneBuild build, Handover handover) {
        boolean stopped = false;
        while (!stopped) {
            step(2, "Launching the control plane, and waiting for its first API server");
            try (LocalOperator controllers = LocalOperator.start(state, local, LocalOperator.Scope.CONTROL_PLANE)) {
                build.awaitEndpoint(controllers);
                step(3, "Writing " + flags.kubeconfig() + ", and installing the operator");
                handover.install(operator, files.forOperator());
                step(4, "Waiting for every control-plane machine to serve");
                build.awaitAllMachines();
                step(5, "Waiting for the operator to run, and to reach the cloud");
                handover.awaitOperator();
                stopped = handover.stop(controllers);
            }
        }
    }

    private void report(List<String> leftToDo) {
        progress.step("Cluster " + state.cluster().name()
                + " manages itself. Of its keys, only the kubeconfig is left here.");
        files.withSecrets().forEach(file -> out.println("       " + file + " still has your own Secrets."));
        if (!leftToDo.isEmpty()) {
            out.println("\nLeft to do:");
            leftToDo.forEach(line -> out.println("  - " + line));
        }
        out.println("\nTo use it:");
        out.println("  export KUBECONFIG="
                + shellWord(flags.kubeconfig().toAbsolutePath().toString()));
        out.println("  kubectl get nodes");
        out.println("  slipway status --namespace " + state.cluster().namespace());
        if (local.route().proxyAddress().isPresent()) {
            out.println("Give slipway the same --jump-host. For kubectl, run ssh -N -D 1080 to the jump host, and set");
            out.println("HTTPS_PROXY=socks5://127.0.0.1:1080.");
        }
    }

    private String advice() {
        String which = Stage.of(state) == Stage.HANDED_OVER
                ? "--kubeconfig " + shellWord(flags.kubeconfig().toString())
                : "--installation " + state.installation();
        return """
                To carry on, run the same command again. It takes up edits to the files and to --image.
                The machines that were launched keep running, and are billed. To give up and remove them, run
                  slipway destroy %s --namespace %s %s
                with the same --jump-host and --state-dir, if any. The controllers' log is %s""".formatted(state.cluster().name(), state.cluster().namespace(), which, state.logFile());
    }

    private void step(int number, String title) {
        progress.step("[" + number + "/" + STEPS + "] " + title);
    }
}
