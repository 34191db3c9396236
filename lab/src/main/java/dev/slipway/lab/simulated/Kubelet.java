package dev.slipway.lab.simulated;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.lab.fault.FaultKind;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A kubelet that has its client certificate, for the length of one boot. Like the real one, it registers only once. */
final class Kubelet {
    private static final Duration STATUS_PERIOD = Duration.ofMinutes(5);
    private final ApiConnection api;
    private final NodeDocuments documents;
    private final Console console;
    private final Duration leasePeriod;
    private final PodRunner pods;
    private final String path;
    private @Nullable NodeLease lease;
    private @Nullable Boolean reportedReady;
    private Instant renewAt = Instant.MIN;
    private Instant reportAt = Instant.MIN;

    Kubelet(ApiConnection api, NodeDocuments documents, Console console, Duration leasePeriod) {
        this.api = api;
        this.documents = documents;
        this.console = console;
        this.leasePeriod = leasePeriod;
        this.pods = new PodRunner(api, documents.instance().address());
        this.path = "/api/v1/nodes/" + documents.settings().nodeName();
    }

    void register() throws IOException {
        if (lease == null) {
            ApiConnection.Response created = api.write("POST", "/api/v1/nodes", documents.node());
            JsonNode node = (created.status() == 409 ? api.get(path) : created).json();
            lease = new NodeLease(
                    api,
                    documents.settings().nodeName(),
                    node.at("/metadata/uid").asText(),
                    leasePeriod);
            console.print("kubelet: registered node " + documents.settings().nodeName());
        }
    }

    /** Does what is due, and returns the time until the next heartbeat. */
    Duration sync(List<Pod> bound) throws IOException {
        Instant now = Instant.now();
        boolean ready = !documents.instance().suffers(FaultKind.NOT_READY);
        // After a silence, the node controller may have set the conditions to Unknown.
        boolean wasSilent = renewAt.plus(leasePeriod).isBefore(now);
        if (!Objects.equals(reportedReady, ready) || wasSilent || reportAt.isBefore(now)) {
            report(ready, now);
        }
        if (!renewAt.isAfter(now)) {
            requireNonNull(lease).renew();
            renewAt = now.plus(leasePeriod);
        }
        pods.sync(bound, ready);
        return Duration.between(Instant.now(), renewAt).plusMillis(1);
    }

    private void report(boolean ready, Instant now) throws IOException {
        boolean transition = !Objects.equals(reportedReady, ready) || !showsReady(ready);
        api.write("PATCH", path + "/status", Map.of("status", documents.status(ready, transition)))
                .check();
        reportedReady = ready;
        reportAt = now.plus(STATUS_PERIOD);
        console.print("kubelet: node is " + (ready ? "Ready" : "NotReady: cni plugin not initialized"));
    }

    private boolean showsReady(boolean ready) throws IOException {
        for (JsonNode condition : api.get(path).json().at("/status/conditions")) {
            if (condition.path("type").asText().equals("Ready")) {
                return condition.path("status").asText().equals(ready ? "True" : "False");
            }
        }
        return false;
    }

    /** Contact was lost, so the next sync checks what the cluster made of it. */
    void lostContact() {
        reportAt = Instant.MIN;
    }
}
