package dev.slipway.bootstrap;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.route.Route;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;

/** Runs the boot script of a direct handoff with the real openssl, which listens on a free port of the loopback address. */
public final class ListeningMachine implements AutoCloseable {
    private static final String ACCESS = "/etc/slipway/handoff/access.env";

    public final int port;
    private final ScratchMachine machine;
    private Process script;

    public ListeningMachine(Path root, byte[] userData) throws IOException {
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        machine = new ScratchMachine(root);
        machine.addReal("stat", "openssl", "mkfifo", "tee", "timeout");
        machine.standIn("curl", "exit 7");
        machine.receive(UserData.parse(userData));
        assertThat(machine.read(ACCESS)).contains("HANDOFF_LISTEN=2379\n");
        machine.write(ACCESS, machine.read(ACCESS).replace("=2379\n", "=127.0.0.1:" + port + "\n"));
    }

    /** Its class takes /etc/password from a Secret, and its owner has it make /etc/peer/key. */
    public static NodeInputs inputs(HandoffAccess access) {
        NodeInputs plain = HandoffScriptTest.inputs("unused");
        return new NodeInputs(
                plain.spec(),
                plain.architecture(),
                plain.nodeName(),
                plain.guest(),
                null,
                plain.secrets(),
                access,
                plain.additions(),
                plain.defaults());
    }

    /** Leads to this machine, whatever address is asked for. */
    public Route route() {
        return new Route() {
            @Override
            public Socket connect(String host, int askedPort, Duration within) throws IOException {
                assertThat(askedPort).isEqualTo(2379);
                return Route.DIRECT.connect("127.0.0.1", port, within);
            }
        };
    }

    public void start() throws IOException {
        script = machine.start();
    }

    public void startListening() throws Exception {
        start();
        await(this::listens);
    }

    public boolean listens() {
        try {
            new Socket(InetAddress.getLoopbackAddress(), port).close();
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    public void await(Callable<Boolean> condition) throws Exception {
        for (int tries = 0; !condition.call(); tries++) {
            assertThat(tries).as(read("/dev/journal")).isLessThan(1200);
            Thread.sleep(50);
        }
    }

    public int awaitExit() throws Exception {
        assertThat(script.waitFor(60, SECONDS)).as(read("/dev/journal")).isTrue();
        return script.exitValue();
    }

    public String console() throws IOException {
        return read("/dev/console");
    }

    public String read(String path) throws IOException {
        return machine.read(path);
    }

    public void write(String path, String text) throws IOException {
        machine.write(path, text);
    }

    public Path path(String path) {
        return machine.path(path);
    }

    public void program(String path, String body) throws IOException {
        machine.program(path, body);
    }

    /** As in a power cut. Parents go first, so that none starts another child. */
    @Override
    public void close() {
        if (script != null) {
            kill(script.toHandle());
            script.onExit().join();
        }
    }

    private static void kill(ProcessHandle process) {
        List<ProcessHandle> children = process.children().toList();
        process.destroyForcibly();
        children.forEach(ListeningMachine::kill);
    }
}
