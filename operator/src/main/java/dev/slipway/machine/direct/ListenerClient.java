package dev.slipway.machine.direct;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.base.Splitter;
import com.google.common.base.Throwables;
import dev.slipway.api.ExceptionMessages;
import dev.slipway.bootstrap.HandoffAccess;
import dev.slipway.handoff.HandoffClaim;
import dev.slipway.pki.CertificateAuthority;
import dev.slipway.pki.TlsContexts;
import dev.slipway.route.Route;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.ConnectException;
import java.net.Socket;
import java.security.cert.CertificateException;
import java.time.Duration;
import javax.net.ssl.SSLSocket;

/**
 * Talks to direct-handoff.sh, in lines over TLS. Each call blocks, and throws an IllegalStateException whose message is
 * for the Machine's status.
 *
 * @param fingerprint that of the only key that the machine may have
 */
record ListenerClient(Route route, String address, String fingerprint, CertificateAuthority.Pair own) {
    /** A client that hangs holds the listener for five seconds. */
    private static final Duration CONNECT = Duration.ofSeconds(10);

    private static final Duration ANSWER = Duration.ofSeconds(60);
    private static final String CLAIM = "claim ";
    private static final String RECEIVED = "received";

    /** The connection was refused, as it is during the downloads of every boot. */
    static final class NotListeningException extends IllegalStateException {
        private static final long serialVersionUID = 1L;

        private NotListeningException(String message) {
            super(message);
        }
    }

    String fetchClaim() {
        String claim = ask("claim\n", CLAIM + ".*").substring(CLAIM.length());
        if (HandoffClaim.parse(claim)
                .filter(parsed -> !parsed.envelope().fingerprint().equals(fingerprint))
                .isPresent()) {
            throw new IllegalStateException("its claim is for a key other than the one that its console shows");
        }
        return claim;
    }

    /** Returns once the machine has its files on disk. */
    void deliver(String replyBase64) {
        StringBuilder request = new StringBuilder("reply\n");
        Splitter.fixedLength(4096)
                .split(replyBase64)
                .forEach(part -> request.append('+').append(part).append('\n'));
        if (!ask(request + "open\n", RECEIVED + "|unreadable").equals(RECEIVED)) {
            throw new IllegalStateException("it cannot decrypt the reply, which needs OpenSSL 3 in the image");
        }
    }

    /** The listener cannot tell connections apart, so half a line or an answer may be left from an earlier one. */
    private String ask(String request, String answerPattern) {
        try (Socket plain = connect();
                SSLSocket socket = (SSLSocket) TlsContexts.pinned(fingerprint, own)
                        .getSocketFactory()
                        .createSocket(plain, address, HandoffAccess.DIRECT_PORT, true)) {
            socket.setSoTimeout((int) CONNECT.toMillis());
            socket.startHandshake();
            socket.setSoTimeout((int) ANSWER.toMillis());
            socket.getOutputStream().write(("\n" + request).getBytes(US_ASCII));
            var answers = new BufferedReader(new InputStreamReader(socket.getInputStream(), US_ASCII));
            for (String line = answers.readLine(); line != null; line = answers.readLine()) {
                if (line.matches(answerPattern)) {
                    sayGoodbye(socket);
                    return line;
                }
            }
            throw new IllegalStateException(place() + " closed the connection without an answer");
        } catch (IOException e) {
            throw new IllegalStateException(explain(e));
        }
    }

    private static void sayGoodbye(SSLSocket socket) {
        try {
            socket.getOutputStream().write("bye\n".getBytes(US_ASCII));
        } catch (IOException e) {
            // The machine goes on without it, five seconds later.
        }
    }

    private Socket connect() {
        try {
            return route.connect(address, HandoffAccess.DIRECT_PORT, CONNECT);
        } catch (IOException e) {
            String why = ExceptionMessages.describe(e);
            String message = place() + " does not answer (" + why + "). It opens after the boot script's downloads. "
                    + (jumps()
                            ? "If the jump host cannot reach it then, let the jump host through the firewall"
                            : "If this lasts, let this computer through the firewall, or use --jump-host");
            boolean refused = e instanceof ConnectException || why.contains("Connection refused");
            throw refused ? new NotListeningException(message) : new IllegalStateException(message);
        }
    }

    private String explain(IOException failure) {
        if (Throwables.getCausalChain(failure).stream().anyMatch(CertificateException.class::isInstance)) {
            return "what answers on " + place() + " does not have the key that its console shows. "
                    + (jumps()
                            ? "Check that the jump host is on the machine's network"
                            : "If this computer's network has the same addresses, use --jump-host");
        }
        return "the connection to " + place() + " broke (" + ExceptionMessages.describe(failure) + ")";
    }

    private boolean jumps() {
        return route.proxyAddress().isPresent();
    }

    private String place() {
        return "port " + HandoffAccess.DIRECT_PORT + " of " + address;
    }
}
