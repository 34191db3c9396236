package dev.slipway.bootstrap;

import static org.junit.jupiter.api.Assumptions.abort;

import dev.slipway.api.Formats;
import dev.slipway.bootstrap.fragment.NodeConfig;
import dev.slipway.bootstrap.fragment.NodeFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A directory that the boot script takes for a machine. Its PATH holds only harmless tools, and stand-ins that record
 * their calls, so the script cannot reach the host's systemd, kernel or packages.
 */
final class ScratchMachine {
    private static final String REAL =
            "base64 cat chmod cp curl flock grep gzip head ln mkdir mv realpath rm sed sha256sum sync tail tar uniq";
    private static final String STAND_INS =
            "apt-get containerd dpkg iptables journalctl modprobe runc sleep swapoff systemctl udevadm";

    private final Path root;

    ScratchMachine(Path root) throws IOException {
        this.root = root;
        addReal(REAL.split(" ", -1));
        for (String tool : STAND_INS.split(" ", -1)) {
            standIn(tool, "");
        }
        standIn("systemd-detect-virt", "exit 1");
        program(
                "/bin/hostname",
                "if [ $# = 0 ]; then cat \"$HOME/proc/name\"; else echo \"$1\" >\"$HOME/proc/name\"; fi");
        // The kubelet is a stand-in too, so its certificate is there already.
        write("/var/lib/kubelet/pki/kubelet-client-current.pem", "");
        write("/proc/name", "localhost\n");
        write("/proc/cpuinfo", "processor\t: 0\nprocessor\t: 1\n");
        write("/proc/meminfo", "MemTotal:        7864320 kB\nMemFree: 1 kB\n");
        write("/proc/filesystems", "nodev\toverlay\n");
        write("/proc/swaps", "Filename Type\n");
        write("/proc/sys/net/ipv4/ip_forward", "0\n");
        write("/proc/sys/net/bridge/bridge-nf-call-iptables", "0\n");
        write("/etc/ssl/certs/ca-certificates.crt", "trusted\n");
        write("/etc/hosts", "127.0.0.1 localhost");
    }

    static Path find(String tool) {
        return Stream.of(System.getenv("PATH").split(":", -1))
                .map(directory -> Path.of(directory, tool).toAbsolutePath())
                .filter(Files::isExecutable)
                .findFirst()
                .orElseGet(() -> abort(tool + " is not on PATH"));
    }

    Path path(String path) {
        return root.resolve(path.substring(1));
    }

    String read(String path) throws IOException {
        return Files.readString(path(path));
    }

    void write(String path, String text) throws IOException {
        Files.createDirectories(path(path).getParent());
        Files.writeString(path(path), text);
    }

    void program(String path, String body) throws IOException {
        write(path, "#!/bin/sh\n" + body + "\n");
        Files.setPosixFilePermissions(path(path), PosixFilePermissions.fromString("rwxr-xr-x"));
    }

    /** Puts the host's own programs on its PATH. */
    void addReal(String... tools) throws IOException {
        for (String tool : tools) {
            program("/bin/" + tool, "exec " + Formats.shellWord(find(tool).toString()) + " \"$@\"");
        }
    }

    /** In the body, {@code $HOME} is the machine's root. */
    void standIn(String name, String body) throws IOException {
        program("/bin/" + name, "echo \"" + name + " $*\" >>\"$HOME/dev/calls\"\n" + body);
    }

    void receive(UserData data) throws IOException {
        for (String path : data.files().keySet()) {
            write(path, data.read(path));
            if ((data.files().get(path).mode() & 0100) != 0) {
                Files.setAttribute(path(path), "unix:mode", NodeFile.PROGRAM);
            }
        }
    }

    /** Runs the boot script and returns its exit status. */
    int boot() throws IOException, InterruptedException {
        return start().waitFor();
    }

    Process start() throws IOException {
        write("/dev/console", "");
        write("/dev/calls", "");
        ProcessBuilder bash = new ProcessBuilder(
                        find("bash").toString(), path(NodeConfig.SCRIPT).toString())
                .directory(root.toFile())
                .redirectErrorStream(true)
                .redirectOutput(path("/dev/journal").toFile());
        bash.environment().clear();
        bash.environment().putAll(Map.of("PATH", path("/bin").toString(), "HOME", root.toString()));
        return bash.start();
    }

    List<String> console() throws IOException {
        return read("/dev/console").lines().toList();
    }

    List<String> calls() throws IOException {
        return read("/dev/calls").lines().toList();
    }

    /** Each lasting file's identity and time of last change. */
    Map<Path, Object> disk() throws IOException {
        Map<Path, Object> disk = new TreeMap<>();
        try (Stream<Path> paths = Files.walk(root)) {
            for (Path path : paths.toList()) {
                if (!path.startsWith(path("/dev")) && !path.startsWith(path("/run"))) {
                    disk.put(path, Files.readAttributes(path, "unix:ino,ctime", LinkOption.NOFOLLOW_LINKS));
                }
            }
        }
        return disk;
    }
}
