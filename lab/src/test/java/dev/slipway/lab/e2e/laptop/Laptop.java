package dev.slipway.lab.e2e.laptop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.lab.e2e.support.Dev;
import dev.slipway.lab.e2e.support.Lab;
import dev.slipway.lab.e2e.support.OperatorProcess;
import dev.slipway.lab.e2e.support.RunningLab;
import dev.slipway.lab.e2e.support.TestEndpoint;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A new laptop behind NAT, for one test alone. Its commands run in its home directory, so give them relative paths. */
public final class Laptop {
    // The first is that of ./dev add laptop.
    private static final int FIRST = 2;
    private static final int LAST = 20;
    private static final Set<String> COMMANDS_WITH_JUMP_HOST = Set.of("create", "move", "recover", "destroy", "doctor");

    /** The header of a PEM key, also at each of its three alignments in base64, and an age key. */
    private static final Pattern KEY =
            Pattern.compile("PRIVATE KEY|UFJJVkFURSBLRV|BSSVZBVEUgS0VZ|QUklWQVRFIEtFW|AGE-SECRET-KEY|client-key-data");

    private final Lab lab;
    private final int number;
    private final boolean jumps;

    private Laptop(Lab lab, boolean jumps) {
        lab.assumeRealInstances();
        this.lab = lab;
        this.jumps = jumps;
        number = IntStream.rangeClosed(FIRST, LAST)
                .filter(each -> TestEndpoint.claim(lab, "laptop-" + each))
                .findFirst()
                .orElseThrow(() -> new AssertionError("every laptop of the lab is taken; ./dev down frees them"));
        lab.afterwards(this::remove);
        // The first one may have to build the operator's image, or the jump host's.
        Dev.runSlowly("laptop", "" + number, jumps ? "jump" : "direct");
        lab.onFailure(this::controllersLogs);
    }

    public static Laptop direct(Lab lab) {
        return new Laptop(lab, false);
    }

    /** It reaches the clouds' APIs and the lab's API server, and all else only through the host that its ssh calls jump. */
    public static Laptop behindJumpHost(Lab lab) {
        return new Laptop(lab, true);
    }

    /** Its own address, which only its router knows. */
    public String address() {
        return "192.168." + number + ".2";
    }

    /** The address that the lab sees it at. */
    public String routerAddress() {
        return "10.77.0." + (200 + number);
    }

    public Path home() {
        return RunningLab.ROOT.resolve(".lab/laptops/" + number + "/home");
    }

    /** The administrator's kubeconfig for the lab's own API server, as a path for the laptop's commands. */
    public String labKubeconfig() {
        return "../credentials/lab.kubeconfig";
    }

    /** Writes a file below the home directory. */
    public void write(String path, String text) {
        try {
            Files.createDirectories(home().resolve(path).getParent());
            Files.writeString(home().resolve(path), text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Starts {@code slipway}, with {@code --jump-host} where this laptop needs it. */
    public LaptopCommand start(String... arguments) {
        List<String> words = new ArrayList<>(List.of(arguments));
        if (jumps && COMMANDS_WITH_JUMP_HOST.contains(words.get(0)) && !words.contains("--jump-host")) {
            words.addAll(1, List.of("--jump-host", "jump"));
        }
        words.add(0, "slipway");
        return startProgram(words);
    }

    /** Returns all that {@code slipway} printed, and fails if it does. */
    public String run(String... arguments) {
        return start(arguments).awaitSuccess();
    }

    /** Runs a bash script, with slipway, kubectl and ssh on its PATH. Returns all that it printed, and fails if it does. */
    public String shell(String script) {
        return startShell(script).awaitSuccess();
    }

    public LaptopCommand startShell(String script) {
        return startProgram(List.of("bash", "-euo", "pipefail", "-c", script));
    }

    private LaptopCommand startProgram(List<String> words) {
        return new LaptopCommand(
                lab, List.of(RunningLab.ROOT.resolve("dev").toString(), "laptop", "" + number, "exec"), words, home());
    }

    /** The command lines of all that runs on it. */
    public List<String> processes() {
        return Dev.program(List.of("ip", "netns", "pids", lab.setting("LAB_NETWORK") + "-laptop-" + number))
                .lines()
                .filter(line -> line.matches("\\d+"))
                .flatMap(id -> ProcessHandle.of(Long.parseLong(id)).stream())
                .flatMap(process -> process.info().commandLine().stream())
                .toList();
    }

    /** The files in its home and temporary directories that hold a private key, but for its SSH key. Relative to the home. */
    public List<String> filesWithKeys() {
        return Stream.concat(filesIn(home()), filesIn(home().resolveSibling("tmp")))
                .filter(file -> !file.equals(home().resolve(".ssh/id_ed25519")))
                .filter(file -> KEY.matcher(RunningLab.read(file)).find())
                .map(file -> home().relativize(file).toString())
                .toList();
    }

    /** Takes it away, with its processes and files. */
    public void remove() {
        Dev.run("laptop", "" + number, "remove");
        assertThat(home()).doesNotExist();
    }

    private String controllersLogs() {
        return filesIn(home())
                .filter(file -> file.toString().endsWith(".log"))
                .map(file -> home().relativize(file) + ":\n" + OperatorProcess.tail(RunningLab.read(file)))
                .collect(Collectors.joining("\n", "the logs on laptop " + number + "\n", ""));
    }

    private static Stream<Path> filesIn(Path directory) {
        if (!Files.isDirectory(directory)) {
            return Stream.empty();
        }
        try (Stream<Path> files = Files.walk(directory)) {
            return files.filter(Files::isRegularFile).toList().stream();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
