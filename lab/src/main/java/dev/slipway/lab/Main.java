package dev.slipway.lab;

import java.io.UncheckedIOException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The lab's command line. */
@Command(
        name = "lab",
        description = "A small local cloud.",
        subcommands = {ServeCommand.class, CloudCommand.class})
public final class Main {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = CommandLine.ScopeType.INHERIT,
            description = "Shows this help.")
    boolean help;

    private Main() {}

    public static void main(String[] arguments) {
        System.exit(commandLine().execute(arguments));
    }

    static CommandLine commandLine() {
        return new CommandLine(new Main())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExecutionExceptionHandler((error, command, parsed) -> {
                    if (!(error instanceof IllegalArgumentException || error instanceof UncheckedIOException)) {
                        throw error;
                    }
                    command.getErr().println("error: " + error.getMessage());
                    return 1;
                });
    }
}
