package dev.slipway.cli.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.cli.CommandException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Has the user give a cluster's name before a command does what cannot be undone. */
public final class Confirmation {
    @Option(names = "--confirm", paramLabel = "NAME", description = "The cluster's name, so that it is not asked for.")
    private @Nullable String given;

    /** @throws CommandException unless the flag, or else a line of standard input, is that name */
    public void require(String name, PrintWriter out) {
        String answer = given != null ? given : ask(name, out);
        if (answer == null) {
            throw new CommandException(
                    "there was no answer, so nothing was changed; in a script, add --confirm " + name);
        }
        if (!answer.replace("\uFEFF", "").strip().equals(name)) {
            throw new CommandException(
                    (given != null ? "--confirm" : "the answer") + " is not " + name + ", so nothing was changed");
        }
    }

    private static @Nullable String ask(String name, PrintWriter out) {
        out.print("To go on, type the cluster's name (" + name + "): ");
        out.flush();
        try {
            return new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine();
        } catch (IOException e) {
            throw new UncheckedIOException("cannot read the answer: " + e.getMessage(), e);
        }
    }
}
