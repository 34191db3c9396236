package dev.slipway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.cli.backup.BackupCommand;
import dev.slipway.cli.create.CreateCommand;
import dev.slipway.cli.destroy.DestroyCommand;
import dev.slipway.cli.doctor.DoctorCommand;
import dev.slipway.cli.init.InitCommand;
import dev.slipway.cli.move.MoveCommand;
import dev.slipway.cli.offline.RenderCommand;
import dev.slipway.cli.offline.ValidateCommand;
import dev.slipway.cli.operator.RunCommand;
import dev.slipway.cli.plan.PlanCommand;
import dev.slipway.cli.recover.RecoverCommand;
import dev.slipway.cli.schema.SchemaCommand;
import dev.slipway.cli.status.StatusCommand;
import java.io.PrintWriter;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;

@Command(
        name = "slipway",
        description = "Turns YAML into running Kubernetes machines.",
        mixinStandardHelpOptions = true,
        scope = CommandLine.ScopeType.INHERIT,
        versionProvider = Main.VersionProvider.class,
        subcommands = {
            InitCommand.class,
            CreateCommand.class,
            MoveCommand.class,
            RecoverCommand.class,
            DestroyCommand.class,
            RunCommand.class,
            ValidateCommand.class,
            RenderCommand.class,
            DoctorCommand.class,
            PlanCommand.class,
            StatusCommand.class,
            ConsoleCommand.class,
            KubeconfigCommand.class,
            BackupCommand.class,
            SchemaCommand.class,
            AutoComplete.GenerateCompletion.class
        })
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        System.exit(commandLine().execute(arguments));
    }

    static CommandLine commandLine() {
        // Rendered user data is UTF-8 whatever the locale.
        return new CommandLine(new Main())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setOut(new PrintWriter(System.out, true, UTF_8))
                .setErr(new PrintWriter(System.err, true, UTF_8));
    }

    static final class VersionProvider implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {
                "slipway " + requireNonNullElse(Main.class.getPackage().getImplementationVersion(), "(unpackaged)")
            };
        }
    }
}
