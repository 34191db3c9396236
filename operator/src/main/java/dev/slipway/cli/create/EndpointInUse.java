package dev.slipway.cli.create;

import com.google.common.base.Throwables;
import dev.slipway.route.Route;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.security.cert.CertificateException;
import java.time.Duration;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;

/** Finds out whether another cluster serves at an endpoint. Two behind one load balancer would break each other. */
final class EndpointInUse {
    private static final Duration WITHIN = Duration.ofSeconds(3);

    private EndpointInUse() {}

    /** A load balancer with no members may accept the connection, so only a certificate counts, whoever signed it. */
    static boolean test(String url, Route route) {
        URI endpoint = URI.create(url);
        try (Socket plain = route.connect(endpoint.getHost(), endpoint.getPort(), WITHIN);
                SSLSocket socket = (SSLSocket) ((SSLSocketFactory) SSLSocketFactory.getDefault())
                        .createSocket(plain, endpoint.getHost(), endpoint.getPort(), true)) {
            socket.setSoTimeout((int) WITHIN.toMillis());
            socket.startHandshake();
            return true;
        } catch (IOException e) {
            return Throwables.getCausalChain(e).stream().anyMatch(CertificateException.class::isInstance);
        }
    }
}
