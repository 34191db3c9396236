package dev.slipway.lab.simulated;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Trades the join token for a client certificate. The token has to last until the certificate has been fetched. */
final class TlsBootstrap {
    /** A token travels in each request, so the instances that a thread serves can share one TLS handshake. */
    private static final ThreadLocal<Map<String, ApiConnection>> CONNECTIONS = ThreadLocal.withInitial(HashMap::new);

    private final JoinSettings settings;
    private final ClusterWatch.Subscription changes;
    private final Console console;
    private final KeyPair key;
    private @Nullable String requestName;

    TlsBootstrap(JoinSettings settings, ClusterWatch.Subscription changes, Console console)
            throws GeneralSecurityException {
        this.settings = settings;
        this.changes = changes;
        this.console = console;
        this.key = SigningRequests.newKey();
    }

    /** Returns a connection as the node, once its certificate is issued. */
    Optional<ApiConnection> step() throws GeneralSecurityException, IOException {
        ApiConnection api = withToken();
        if (requestName == null) {
            requestName = api.write("POST", SigningRequests.PATH, SigningRequests.client(settings.nodeName(), key))
                    .json()
                    .at("/metadata/name")
                    .asText();
            console.print("kubelet: requested a client certificate, " + requestName);
            changes.followRequest(requestName);
            return Optional.empty();
        }
        ApiConnection.Response response = api.get(SigningRequests.PATH + "/" + requestName);
        if (response.status() == 404) {
            requestName = null;
        }
        JsonNode status = response.json().path("status");
        for (JsonNode condition : status.path("conditions")) {
            if (!condition.path("type").asText().equals("Approved")) {
                throw new IOException(
                        requestName + " is " + condition.path("type").asText() + ": "
                                + condition.path("message").asText());
            }
        }
        if (!status.hasNonNull("certificate")) {
            return Optional.empty();
        }
        String certificate = new String(status.path("certificate").binaryValue(), UTF_8);
        return Optional.of(
                new ApiConnection(settings.server(), Tls.identified(settings.caPem(), key.getPrivate(), certificate)));
    }

    private ApiConnection withToken() throws GeneralSecurityException, IOException {
        String cluster = settings.server() + " " + settings.caPem();
        ApiConnection api = CONNECTIONS.get().get(cluster);
        if (api == null) {
            api = new ApiConnection(settings.server(), Tls.anonymous(settings.caPem()));
            CONNECTIONS.get().put(cluster, api);
        }
        return api.bearing(settings.token());
    }
}
