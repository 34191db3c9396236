package dev.slipway.lab.simulated;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What survives a simulated instance's reboot: its settings, its credentials, and how far it got in joining. */
final class Disk {
    private final JoinSettings settings;
    private final ClusterWatch.Subscription changes;
    private final Console console;
    private @Nullable TlsBootstrap bootstrap;
    private @Nullable ApiConnection asNode;
    private boolean servingRequested;

    Disk(JoinSettings settings, ClusterWatch.Subscription changes, Console console) {
        this.settings = settings;
        this.changes = changes;
        this.console = console;
    }

    JoinSettings settings() {
        return settings;
    }

    /** Takes the next step towards a client certificate, unless there is one. */
    Optional<ApiConnection> connectAsNode() throws GeneralSecurityException, IOException {
        if (asNode == null) {
            if (bootstrap == null) {
                bootstrap = new TlsBootstrap(settings, changes, console);
            }
            asNode = bootstrap.step().orElse(null);
            if (asNode != null) {
                bootstrap = null;
                changes.followNode(settings.nodeName());
            }
        }
        return Optional.ofNullable(asNode);
    }

    void requestServingCertificate(ApiConnection api, String address) throws GeneralSecurityException, IOException {
        if (!servingRequested && settings.config().path("serverTLSBootstrap").asBoolean()) {
            JsonNode request = api.write(
                            "POST", SigningRequests.PATH, SigningRequests.serving(settings.nodeName(), address))
                    .json();
            servingRequested = true;
            console.print("kubelet: requested a serving certificate, "
                    + request.at("/metadata/name").asText());
        }
    }

    void disconnect() {
        Optional.ofNullable(asNode).ifPresent(ApiConnection::close);
    }
}
