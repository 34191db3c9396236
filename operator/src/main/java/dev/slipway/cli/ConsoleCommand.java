package dev.slipway.cli;

import dev.slipway.api.Host;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.bootstrap.console.ConsoleText;
import dev.slipway.cloud.connection.Clouds;
import dev.slipway.cloud.hosts.HostsProvider;
import dev.slipway.kube.client.ApiConfigObjects;
import dev.slipway.machine.act.ConsoleReader;
import dev.slipway.machine.record.LaunchRecord;
import dev.slipway.route.Route;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "console",
        description =
                "Prints the end of a Machine's serial console. It asks the cloud, with your own credentials or the class's Secret.",
        sortOptions = false,
        footer = {"", "Example:", "  slipway console -n machines worker-1"})
final class ConsoleCommand implements Callable<Integer> {
    @Spec
    private CommandSpec command;

    @Parameters(paramLabel = "MACHINE", description = "The Machine's name.")
    private String name;

    @Mixin
    private KubeconfigFlags cluster = new KubeconfigFlags();

    @Mixin
    private JumpFlags jump = new JumpFlags();

    @Mixin
    private Providers.Endpoints endpoints = new Providers.Endpoints();

    @Override
    public Integer call() {
        return cluster.run(command, jump, this::print);
    }

    private int print(KubernetesClient client, Route route) {
        Machine machine = KubeconfigFlags.get(client, Machine.class, name);
        boolean isOnHost = LaunchRecord.readable(machine)
                .filter(launch -> launch.connection().cloud().equals(HostsProvider.NAME))
                .isPresent();
        Clouds clouds = new Clouds(
                endpoints.providers(
                        isOnHost ? client.resources(Host.class).list().getItems() : List.of(), route),
                "console",
                InstantSource.system(),
                (executor, threads) -> Runnable::run,
                new ApiConfigObjects(client)::secret);
        Key key = Key.of(machine);
        List<String> lines = ConsoleReader.read(machine, clouds)
                .map(ConsoleText::lines)
                .orElseThrow(() ->
                        new CommandException("Machine " + key + " has no instance; kubectl describe machine says why"));
        if (lines.isEmpty()) {
            throw new CommandException("the cloud has no console output for Machine " + key + " yet");
        }
        lines.forEach(command.commandLine().getOut()::println);
        return 0;
    }
}
