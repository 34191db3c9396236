package dev.slipway.lab.e2e.laptop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.slipway.lab.e2e.support.Lab;
import dev.slipway.lab.e2e.support.OperatorProcess;
import dev.slipway.lab.e2e.support.RunningLab;
import dev.slipway.lab.e2e.support.TestCluster;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A program that runs on a {@link Laptop}. It is killed when the test ends, and its output stays in the lab as a log. */
public final class LaptopCommand {
    private final String name;
    private final Path output;
    private final Process process;

    LaptopCommand(Lab lab, List<String> launcher, List<String> words, Path directory) {
        name = String.join(" ", words);
        try {
            output = Files.createTempFile(RunningLab.ROOT.resolve(".lab"), "laptop-", ".log");
            process = new ProcessBuilder(
                            Stream.concat(launcher.stream(), words.stream()).toList())
                    .directory(directory.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(output.toFile())
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        lab.afterwards(this::kill);
        lab.onFailure(() -> name + ":\n" + OperatorProcess.tail(output()));
    }

    /** Standard output and standard error, so far. */
    public String output() {
        return RunningLab.read(output);
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    /** Returns as soon as the output has a match, and fails if the program ends without one. */
    public LaptopCommand awaitOutput(String regex) {
        Pattern pattern = Pattern.compile(regex, Pattern.MULTILINE);
        awaitUntil(() -> !isAlive() || pattern.matcher(output()).find());
        assertThat(output()).as("output of %s", name).containsPattern(pattern);
        return this;
    }

    /** Sends a line to its standard input. */
    public LaptopCommand type(String line) {
        try {
            process.getOutputStream().write((line + "\n").getBytes(UTF_8));
            process.getOutputStream().flush();
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Sends SIGKILL to the program alone, and not to what it has started. Returns once it has ended. */
    public void kill() {
        process.toHandle().destroyForcibly();
        process.onExit().join();
    }

    /** Sends SIGTERM, which a JVM treats as it does Ctrl-C. */
    public void terminate() {
        process.toHandle().destroy();
    }

    /** Ends its input, and returns its exit status. */
    public int awaitExit() {
        try {
            process.getOutputStream().close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        awaitUntil(() -> !isAlive());
        return process.exitValue();
    }

    /** Returns all that it printed. */
    public String awaitSuccess() {
        int status = awaitExit();
        assertThat(status)
                .withFailMessage(() -> "%s ended with status %d:%n%s".formatted(name, status, output()))
                .isZero();
        return output();
    }

    private void awaitUntil(BooleanSupplier condition) {
        await(name)
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .pollInterval(Duration.ofMillis(50))
                .atMost(TestCluster.CHANGES)
                .until(condition::getAsBoolean);
    }
}
