package dev.slipway.lab.real;

import dev.slipway.lab.core.Guest;
import dev.slipway.lab.core.Instance;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** The script that runs real instances, and the directory in which they live. */
public final class Launcher {
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private final Path script;
    private final Path stateDir;
    private final Executor threads = Executors.newCachedThreadPool(task -> {
        var thread = new Thread(task, "launcher");
        thread.setDaemon(true);
        return thread;
    });

    public Launcher(Path script, Path stateDir) {
        this.script = script.toAbsolutePath();
        this.stateDir = stateDir.toAbsolutePath();
    }

    public Guest guestFor(Instance instance) {
        return new RealGuest(instance, this);
    }

    Executor threads() {
        return threads;
    }

    Path directory(Instance instance) {
        return stateDir.resolve("instances").resolve(instance.id());
    }

    /** Kept outside the instance's directory, since a console can be read after termination. */
    Path console(Instance instance) {
        return stateDir.resolve("consoles").resolve(instance.id() + ".log");
    }

    Process run(Instance instance) throws IOException {
        Files.createDirectories(console(instance).getParent());
        return start(command("run", instance)
                .redirectOutput(
                        ProcessBuilder.Redirect.appendTo(console(instance).toFile())));
    }

    void call(String verb, Instance instance, String... arguments) throws IOException, InterruptedException {
        Path log = stateDir.resolve("launcher.log");
        Files.createDirectories(stateDir);
        Process process = start(
                command(verb, instance, arguments).redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile())));
        if (!process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
            process.destroyForcibly();
            throw new IOException(verb + " did not finish; see " + log);
        }
        if (process.exitValue() != 0) {
            throw new IOException(verb + " exited with " + process.exitValue() + "; see " + log);
        }
    }

    private ProcessBuilder command(String verb, Instance instance, String... arguments) {
        List<String> words = new ArrayList<>(
                List.of(script.toString(), verb, directory(instance).toString()));
        words.addAll(List.of(arguments));
        return new ProcessBuilder(words).redirectErrorStream(true);
    }

    private static Process start(ProcessBuilder command) throws IOException {
        Process process = command.start();
        process.getOutputStream().close();
        return process;
    }
}
