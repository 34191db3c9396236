package dev.slipway.lab.simulated;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Trades the join token for a client certificate. The token has to last until the certificate has been fetched. */
final class TlsBootstrap {
    private final JoinSettings settings;
    private final ClusterWatch.Subscription changes;
    private final Console console;
    private final ApiConnection api;
    private final KeyPair key;
    private @Nullable String requestName;

    TlsBootstrap(JoinSettings settings, ClusterWatch.Subscription changes, Console console)
            throws GeneralSecurityException, IOException {
        this.settings = settings;
        this.changes = changes;
        this.console = console;
        this.api = new ApiConnection(settings.server(), Tls.anonymous(settings.caPem()), settings.token());
        this.key = SigningRequests.newKey();
    }

    /** Returns a connection as the node, once its certificate is issued. */
    Optional<ApiConnection> step() throws GeneralSecurityException, IOException {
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
        api.close();
        String certificate = new String(status.path("certificate").binaryValue(), UTF_8);
        return Optional.of(new ApiConnection(
                settings.server(), Tls.identified(settings.caPem(), key.getPrivate(), certificate), null));
    }

    void disconnect() {
        api.close();
    }
}
