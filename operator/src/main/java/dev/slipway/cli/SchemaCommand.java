package dev.slipway.cli;

import dev.slipway.cli.schema.Definitions;
import dev.slipway.cli.schema.EditorSchema;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
        name = "schema",
        description = "Prints a JSON schema of Slipway's kinds, for editors.",
        footer = {"", "Example:", "  slipway schema > slipway.schema.json"})
final class SchemaCommand implements Runnable {
    @Spec
    private CommandSpec command;

    @Override
    public void run() {
        command.commandLine()
                .getOut()
                .println(EditorSchema.of(new Definitions()).toPrettyString());
    }
}
