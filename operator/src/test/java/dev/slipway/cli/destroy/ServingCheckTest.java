package dev.slipway.cli.destroy;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.slipway.pki.CertificateAuthority;
import dev.slipway.pki.TlsContexts;
import dev.slipway.route.Route;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServingCheckTest {
    private final ServingCheck check = new ServingCheck(Route.DIRECT);

    @ParameterizedTest
    @CsvSource({"200, SERVES", "401, SERVES", "403, SERVES", "500, DOWN"})
    void onlyAServersOwnErrorShowsThatItIsDown(int status, ServingCheck.Verdict verdict) throws IOException {
        var pair = CertificateAuthority.create(
                "unknown", Instant.now(), Instant.now().plusSeconds(600));
        HttpsServer server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setHttpsConfigurator(new HttpsConfigurator(TlsContexts.mutual(pair.certificate(), pair)));
        server.createContext("/readyz", exchange -> {
            exchange.sendResponseHeaders(status, -1);
            exchange.close();
        });
        server.start();
        String url = "https://127.0.0.1:" + server.getAddress().getPort();
        try {
            assertThat(check.ask(url)).isEqualTo(verdict);
        } finally {
            server.stop(0);
        }
        assertThat(check.ask(url)).isEqualTo(ServingCheck.Verdict.SILENT);
    }
}
