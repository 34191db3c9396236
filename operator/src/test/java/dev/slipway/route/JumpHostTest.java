package dev.slipway.route;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.slipway.etcd.client.GrpcEtcd;
import dev.slipway.kube.client.Clients;
import dev.slipway.kube.client.ServerClock;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PublicKey;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.sshd.common.config.keys.PublicKeyEntry;
import org.apache.sshd.common.session.Session;
import org.apache.sshd.common.session.SessionListener;
import org.apache.sshd.common.util.net.SshdSocketAddress;
import org.apache.sshd.server.SshServer;
import org.apache.sshd.server.forward.RejectAllForwardingFilter;
import org.apache.sshd.server.forward.StaticDecisionForwardingFilter;
import org.apache.sshd.server.forward.TcpForwardingFilter;
import org.apache.sshd.server.keyprovider.SimpleGeneratorHostKeyProvider;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the real ssh against a server on the loopback address, which only forwards. JumpHostIT has OpenSSH's server. */
class JumpHostTest {
    private static final Duration SOON = Duration.ofSeconds(20);

    @TempDir
    private Path directory;

    private final SshServer server = SshServer.setUpDefaultServer();
    private final AtomicInteger logins = new AtomicInteger();
    private final List<String> asked = new CopyOnWriteArrayList<>();
    private final List<String> notices = new CopyOnWriteArrayList<>();
    private volatile boolean admits = true;
    private ServerSocket echo;

    static final class Command {
        private Command() {}

        public static void main(String[] arguments) throws Exception {
            try (Route route = JumpHost.open("jump", arguments[0], line -> {})) {
                System.out.println(route.proxyAddress().isPresent());
                Thread.sleep(Long.MAX_VALUE);
            }
        }
    }

    @BeforeEach
    void start() throws Exception {
        assumeTrue(
                Stream.of(System.getenv("PATH").split(":")).anyMatch(bin -> Files.isExecutable(Path.of(bin, "ssh"))),
                "needs ssh");
        server.setHost("127.0.0.1");
        server.setKeyPairProvider(new SimpleGeneratorHostKeyProvider());
        server.setPublickeyAuthenticator((user, key, session) -> admits);
        server.setForwardingFilter(new StaticDecisionForwardingFilter(false) {
            @Override
            public boolean canConnect(TcpForwardingFilter.Type type, SshdSocketAddress address, Session session) {
                asked.add(address.getHostName() + " " + address.getPort());
                // Any other name would be looked up outside this test.
                return address.getHostName().equals("localhost");
            }
        });
        server.addSessionListener(new SessionListener() {
            @Override
            public void sessionCreated(Session session) {
                logins.incrementAndGet();
            }
        });
        server.start();
        new ProcessBuilder("ssh-keygen", "-q", "-t", "ecdsa", "-N", "", "-f", directory + "/key")
                .start()
                .waitFor();
        trust(server.getKeyPairProvider().loadKeys(null).iterator().next().getPublic());
        configure("");
        echo = Sockets.listen();
        Sockets.inBackground(() -> {
            try {
                while (true) {
                    Socket client = echo.accept();
                    Sockets.inBackground(() -> {
                        try (client) {
                            client.getInputStream().transferTo(client.getOutputStream());
                        } catch (IOException e) {
                            // The test sees that on its side.
                        }
                    });
                }
            } catch (IOException e) {
                // The test is over.
            }
        });
    }

    @AfterEach
    void stop() throws IOException {
        server.stop(true);
        if (echo != null) {
            echo.close();
        }
        await().atMost(SOON).untilAsserted(() -> assertThat(processes()).isEmpty());
    }

    @Test
    void connectionsShareOneLoginAndTheJumpHostResolvesTheirNames() throws IOException {
        try (Route route = open("jump")) {
            IntStream.range(0, 40).parallel().forEach(index -> assertEchoes(route));

            assertThat(logins).hasValue(1);
            assertThat(asked).hasSize(40).containsOnly("localhost " + echo.getLocalPort());
            assertThat(notices).isEmpty();
        }
    }

    @Test
    void aPortMayFollowTheHostAndTheUsersOwnForwardingMayBeInUse() throws IOException {
        configure("Port 1\nExitOnForwardFailure yes\nLocalForward 127.0.0.1:%d localhost:1"
                .formatted(echo.getLocalPort()));

        try (Route route = open("me@jump:" + server.getPort())) {
            assertEchoes(route);
        }
    }

    @Test
    void sshStaysInTheForegroundWhateverItsConfigurationSays() throws IOException {
        configure("IgnoreUnknown ForkAfterAuthentication\nForkAfterAuthentication yes");

        try (Route route = open("jump")) {
            assertEchoes(route);
        }
    }

    @Test
    void aLoginWhosePortIsTakenMeanwhileFailsInsteadOfHanging() throws IOException {
        try (Socket taker = new Socket()) {
            server.setPublickeyAuthenticator((user, key, session) -> {
                int port = Integer.parseInt(processes().get(0).replaceFirst(".* -D [.\\d]+:(\\d+) .*", "$1"));
                try {
                    if (!taker.isBound()) {
                        taker.bind(new InetSocketAddress(Sockets.LOOPBACK, port));
                    }
                    return true;
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });

            assertThatThrownBy(() -> open("jump").close()).isInstanceOf(IOException.class);
            assertThat(notices).anyMatch(line -> line.contains("cannot listen to port"));
        }
    }

    @Test
    void aDroppedConnectionComesBackAlsoAfterAFailedLogin() throws IOException {
        try (Route route = open("jump")) {
            admits = false;
            server.getActiveSessions().forEach(session -> session.close(true));
            await().atMost(SOON)
                    .untilAsserted(() -> assertThatThrownBy(
                                    () -> route.connect("localhost", 1, SOON).close())
                            .hasMessageContainingAll("not logged in to the jump host jump", "Permission denied"));

            assertThatThrownBy(() -> route.refusal("localhost", 1)).hasMessageContaining("not logged in");

            admits = true;
            await().atMost(SOON).untilAsserted(() -> assertEchoes(route));
        }
    }

    @Test
    void aChangedHostKeyIsRefusedAlsoWhereSshWouldOnlyStopForwarding() throws Exception {
        trust(new SimpleGeneratorHostKeyProvider().loadKeys(null).get(0).getPublic());
        assertThatThrownBy(() -> open("jump").close()).hasMessage("Host key verification failed.");

        configure("StrictHostKeyChecking no");
        assertThatThrownBy(() -> open("jump").close()).hasMessageContaining("forwarding is disabled");
    }

    @Test
    void aRefusalToForwardIsToldOnce() throws IOException {
        server.setForwardingFilter(RejectAllForwardingFilter.INSTANCE);
        try (Route route = open("jump")) {
            assertThat(route.refusal("localhost", 6443).orElseThrow())
                    .startsWith(
                            "the jump host jump may not forward to localhost port 6443 (administratively prohibited");
            for (int attempt = 0; attempt < 2; attempt++) {
                assertThatThrownBy(() -> route.connect("localhost", 2379, SOON).close())
                        .hasMessageContaining("may not forward");
            }
            assertThat(notices).singleElement().asString().contains("port 2379", "AllowTcpForwarding");
        }
    }

    @Test
    void aClosedPortIsNoRefusal() throws IOException {
        echo.close();
        try (Route route = open("jump")) {
            assertThat(route.refusal("localhost", echo.getLocalPort())).isEmpty();
            assertThatThrownBy(() -> route.connect("localhost", echo.getLocalPort(), SOON)
                            .close())
                    .hasMessageContainingAll("the jump host jump cannot reach localhost", "connect failed");
        }
    }

    @Test
    void everyClientAsksTheJumpHostWhateverProxyIsConfigured() throws IOException {
        Config config = new ConfigBuilder(Config.empty())
                .withMasterUrl("https://127.0.0.3:1")
                .withHttpsProxy("http://127.0.0.1:1")
                .withNoProxy("127.0.0.3")
                .build();
        try (Route route = open("jump");
                var kubernetes = Clients.create(config, new ServerClock(InstantSource.system()), route);
                var etcd = new GrpcEtcd("http://127.0.0.4:1", null, route)) {
            assertThatThrownBy(kubernetes::getKubernetesVersion).isNotNull();
            assertThatThrownBy(etcd::status).hasMessageContaining("may not forward to 127.0.0.4 port 1");
            assertThatThrownBy(() -> URI.create("https://[::1]:1")
                            .toURL()
                            .openConnection(route.proxy())
                            .connect())
                    .hasMessageContaining("may not forward to ::1 port 1");

            assertThat(asked).contains("127.0.0.3 1", "127.0.0.4 1", "::1 1");
        }
    }

    @Test
    void noProcessOutlivesAKilledCommand() throws Exception {
        Process command = new ProcessBuilder(
                        System.getProperty("java.home") + "/bin/java",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Command.class.getName(),
                        directory + "/config")
                .start();
        try {
            assertThat(command.inputReader(UTF_8).readLine()).isEqualTo("true");
            assertThat(command.descendants()).isNotEmpty();
        } finally {
            command.toHandle().destroyForcibly();
        }

        await().atMost(SOON).untilAsserted(() -> assertThat(processes()).isEmpty());
    }

    private Route open(String destination) throws IOException {
        return JumpHost.open(destination, directory + "/config", notices::add);
    }

    private void assertEchoes(Route route) {
        byte[] sent = "hello".repeat(1000).getBytes(UTF_8);
        try (var tunnel = new Tunnel(route.connect("localhost", echo.getLocalPort(), SOON));
                Socket socket = new Socket(
                        tunnel.address().getAddress(), tunnel.address().getPort())) {
            socket.getOutputStream().write(sent);
            assertThat(socket.getInputStream().readNBytes(sent.length)).isEqualTo(sent);
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    private void trust(PublicKey key) throws IOException {
        Files.writeString(directory.resolve("known_hosts"), "jump " + PublicKeyEntry.toString(key) + "\n");
    }

    private void configure(String overrides) throws IOException {
        Files.writeString(directory.resolve("config"), """
                %s
                HostName 127.0.0.1
                Port %d
                HostKeyAlias jump
                UserKnownHostsFile "%s/known_hosts"
                IdentityFile "%3$s/key"
                IdentityAgent none
                BatchMode yes
                """.formatted(overrides, server.getPort(), directory));
    }

    /** Both ssh and the shell that ends it have the configuration's path among their arguments. */
    private List<String> processes() {
        return ProcessHandle.allProcesses()
                .flatMap(process -> process.info().commandLine().stream())
                .filter(line -> line.contains(directory + "/config"))
                .toList();
    }
}
