package dev.slipway.lab.simulated;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A node's heartbeat: one write per renewal while all is well. */
final class NodeLease {
    private static final String LEASES = "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases";
    private static final DateTimeFormatter MICRO_TIME = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd'T'HH:mm:ss.SSSSSS'Z'", Locale.ROOT)
            .withZone(ZoneOffset.UTC);
    private final ApiConnection api;
    private final String name;
    private final String nodeUid;
    private final Duration period;
    private boolean exists;

    NodeLease(ApiConnection api, String name, String nodeUid, Duration period) {
        this.api = api;
        this.name = name;
        this.nodeUid = nodeUid;
        this.period = period;
    }

    void renew() throws IOException {
        Map<String, Object> spec = Map.of(
                "holderIdentity",
                name,
                "leaseDurationSeconds",
                Math.max(40, 4 * period.toSeconds()),
                "renewTime",
                MICRO_TIME.format(Instant.now()));
        if (!exists) {
            Map<String, String> owner = Map.of("apiVersion", "v1", "kind", "Node", "name", name, "uid", nodeUid);
            ApiConnection.Response created = api.write(
                    "POST",
                    LEASES,
                    Map.of("metadata", Map.of("name", name, "ownerReferences", List.of(owner)), "spec", spec));
            created.check(409);
            exists = true;
            if (created.status() != 409) {
                return;
            }
        }
        ApiConnection.Response renewed = api.write("PATCH", LEASES + "/" + name, Map.of("spec", spec));
        // The lease goes with its Node, and a kubelet makes no new one while the Node is missing.
        if (renewed.status() == 404) {
            api.get("/api/v1/nodes/" + name).check();
            exists = false;
        }
        renewed.check();
    }
}
