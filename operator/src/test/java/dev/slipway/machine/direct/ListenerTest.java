package dev.slipway.machine.direct;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import dev.slipway.api.Formats;
import dev.slipway.api.Key;
import dev.slipway.bootstrap.Bootstrap;
import dev.slipway.bootstrap.HandoffAccess;
import dev.slipway.bootstrap.ListeningMachine;
import dev.slipway.bootstrap.NodeInputs;
import dev.slipway.bootstrap.console.HandoffReport;
import dev.slipway.handoff.HandoffClaim;
import dev.slipway.pki.CertificateAuthority;
import dev.slipway.pki.CmsEnvelope;
import dev.slipway.pki.DerivedCertificate;
import dev.slipway.pki.TlsContexts;
import dev.slipway.sim.HandoffClients;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real boot script and openssl on one side, and the laptop's client on the other. */
class ListenerTest {
    private static final Key NAME = new Key("default", "slipway-handoff-a");
    private static final CertificateAuthority.Pair LAPTOP = DerivedCertificate.of(new byte[32], NAME.name());
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    private final NodeInputs inputs = ListeningMachine.inputs(HandoffAccess.direct(LAPTOP.certificate(), NAME));
    private ListeningMachine machine;

    @BeforeEach
    void receiveUserData(@TempDir Path root) throws IOException {
        machine = new ListeningMachine(root, Bootstrap.render(inputs));
    }

    @AfterEach
    void stop() {
        machine.close();
    }

    @Test
    void deliversAndLeavesNoListenerOrKey() throws Exception {
        machine.write("/sys/class/tty/console/active", "ttyS0 tty0\n");
        machine.write("/dev/ttyS0", "");
        machine.startListening();
        assertThat(HandoffReport.parse(machine.read("/dev/ttyS0"), NAME.name()).keys())
                .containsExactly(shownKey());

        deliver(reply(claim()));

        assertThat(machine.awaitExit()).as(machine.read("/dev/journal")).isZero();
        assertThat(machine.read("/etc/password")).startsWith("swordfish");
        assertThat(machine.listens()).isFalse();
        assertThat(machine.path("/var/lib/slipway/handoff/key")).doesNotExist();
        assertThat(machine.path("/run/slipway/parcel")).doesNotExist();
        assertThat(machine.console() + machine.read("/dev/journal")).doesNotContain("PRIVATE KEY", "swordfish");

        machine.start();
        assertThat(machine.awaitExit()).isZero();
        assertThat(report()).isEqualTo(new HandoffReport(Set.of(), true));
    }

    @Test
    void servesNoOtherClientEvenIfTheImageTrustsItsCertificate() throws Exception {
        var anotherLaunch = DerivedCertificate.of(new byte[32], "slipway-handoff-b");
        var trusted = CertificateAuthority.create(
                "trusted", Instant.now(), Instant.now().plusSeconds(600));
        machine.write("/etc/trusted.pem", trusted.certificate());
        machine.program(
                "/bin/openssl",
                machine.read("/bin/openssl")
                        .replace(
                                "exec ",
                                "SSL_CERT_FILE="
                                        + Formats.shellWord(
                                                machine.path("/etc/trusted.pem").toString()) + " exec "));
        machine.startListening();
        HandoffClaim claim = claim();

        for (CertificateAuthority.Pair stranger : List.of(anotherLaunch, trusted)) {
            ListenerClient client = client(shownKey(), stranger);
            assertThatThrownBy(client::fetchClaim).hasMessageContaining("port 2379 of 10.0.0.5");
            assertThatThrownBy(() -> client.deliver(reply(claim))).hasMessageContaining("port 2379 of 10.0.0.5");
        }

        assertThat(machine.path("/etc/password")).doesNotExist();
        assertThat(machine.read("/run/slipway/handoff.log")).doesNotContain("trusted");
        deliver(reply(claim));
    }

    @Test
    void theLaptopTalksToNoOtherKey() throws Exception {
        machine.startListening();

        assertThatThrownBy(client("0".repeat(64), LAPTOP)::fetchClaim)
                .hasMessageContaining("does not have the key that its console shows")
                .hasMessageContaining("--jump-host");
    }

    @Test
    void strayConnectionsAndClientsThatHangOnlyDelayIt() throws Exception {
        machine.startListening();
        for (String stray : new String[] {"", "GET /health HTTP/1.1\r\n\r\n", "claim\nbye\nQ\n"}) {
            try (Socket socket = new Socket(LOOPBACK, machine.port)) {
                socket.getOutputStream().write(stray.getBytes(UTF_8));
            }
        }
        try (Socket silent = new Socket(LOOPBACK, machine.port);
                Socket halfAHello = new Socket(LOOPBACK, machine.port)) {
            halfAHello.getOutputStream().write(new byte[] {22, 3, 1, 2});

            deliver(reply(claim()));
            assertThat(silent.isClosed()).isFalse();
        }
        assertThat(machine.awaitExit()).isZero();
    }

    @Test
    void carriesOnAfterEitherSideDies() throws Exception {
        machine.startListening();
        String key = shownKey();
        String reply = reply(claim());
        String peerKey = machine.read("/etc/peer/key");

        machine.close();
        machine.await(() -> !machine.listens());
        machine.startListening();
        assertThat(shownKey()).isEqualTo(key);
        try (Socket killed = TlsContexts.pinned(key, LAPTOP).getSocketFactory().createSocket(LOOPBACK, machine.port)) {
            killed.getOutputStream().write(("claim\nreply\n+" + reply.substring(0, 999)).getBytes(UTF_8));
        }
        deliver(reply);

        assertThat(machine.awaitExit()).isZero();
        assertThat(machine.read("/etc/peer/key")).isEqualTo(peerKey);
        assertThat(machine.read("/etc/password")).startsWith("swordfish");
    }

    @Test
    void refusesAReplyForAnotherKeyAndTakesTheLargestOne() throws Exception {
        machine.startListening();
        byte[] foreign = CmsEnvelope.to(HandoffClients.newKey().getPublic().getEncoded())
                .orElseThrow()
                .seal(Bootstrap.handoffPayload(inputs, Map.of()));
        assertThatThrownBy(() ->
                        client(shownKey(), LAPTOP).deliver(Base64.getEncoder().encodeToString(foreign)))
                .hasMessageContaining("cannot decrypt");
        assertThat(machine.path("/etc/password")).doesNotExist();

        byte[] large = new byte[Bootstrap.MAX_CLASS_BYTES - 1024];
        new Random(1).nextBytes(large);
        NodeInputs full = new NodeInputs(
                inputs.spec(),
                inputs.architecture(),
                inputs.nodeName(),
                inputs.guest(),
                null,
                ref -> large,
                inputs.handoff(),
                inputs.additions(),
                inputs.defaults());
        deliver(Base64.getEncoder().encodeToString(claim().envelope().seal(Bootstrap.handoffPayload(full, Map.of()))));
        assertThat(machine.path("/etc/password")).hasBinaryContent(large);
    }

    @Test
    void saysThatItsPortIsTaken() throws Exception {
        try (ServerSocket other = new ServerSocket(machine.port, 1, LOOPBACK)) {
            machine.start();

            assertThat(machine.awaitExit()).isNotZero();
            assertThat(machine.console()).contains("cannot listen on port 127.0.0.1:" + other.getLocalPort());
        }
    }

    private HandoffReport report() throws IOException {
        return HandoffReport.parse(machine.console(), NAME.name());
    }

    private String shownKey() throws IOException {
        return Iterables.getOnlyElement(report().keys());
    }

    private ListenerClient client(String key, CertificateAuthority.Pair own) {
        return new ListenerClient(machine.route(), "10.0.0.5", key, own);
    }

    private HandoffClaim claim() throws Exception {
        return HandoffClaim.parse(retrying(client(shownKey(), LAPTOP)::fetchClaim))
                .orElseThrow();
    }

    private String reply(HandoffClaim claim) {
        return Base64.getEncoder().encodeToString(claim.envelope().seal(Bootstrap.handoffPayload(inputs, Map.of())));
    }

    private void deliver(String reply) throws Exception {
        ListenerClient client = client(shownKey(), LAPTOP);
        retrying(() -> {
            client.deliver(reply);
            return reply;
        });
    }

    /** The listener restarts every five seconds. */
    private String retrying(Supplier<String> call) throws Exception {
        var result = new AtomicReference<String>();
        machine.await(() -> {
            try {
                result.set(call.get());
                return true;
            } catch (IllegalStateException e) {
                assertThat(e).hasMessageMatching(".*(does not answer|closed the connection| broke ).*");
                return false;
            }
        });
        return result.get();
    }
}
