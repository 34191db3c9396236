package dev.slipway.cluster.controlplane;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.api.Names;
import dev.slipway.bootstrap.Kubeconfigs;
import dev.slipway.kube.Json;
import dev.slipway.pki.Digests;
import dev.slipway.target.ClusterInfo;
import dev.slipway.target.ManifestApplier;
import io.fabric8.kubernetes.api.model.ConfigMap;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;

/**
 * What Slipway keeps in every cluster that it builds: its RBAC bindings, and {@code cluster-info}, from which an operator in
 * that cluster learns what to tell new machines. They are applied again when they change, as with a new release.
 */
final class OwnManifests {
    private static final String DIGEST = "slipway.dev/manifests-digest";
    private static final String WRITTEN_BY_SLIPWAY =
            "{\"apiVersion\":\"v1\",\"kind\":\"Config\",\"current-context\":\"default\"";

    private OwnManifests() {}

    /** The ConfigMap comes last, and carries the digest of everything. */
    static void keep(ClusterInfo cluster, ManifestApplier manifests) {
        String bindings = ControlPlaneBoot.shipped("bindings.yaml");
        Optional<ConfigMap> stored = manifests.configMap(ClusterInfo.CONFIG_MAP);
        ObjectNode info = clusterInfo(cluster);
        // An administrator's own may name another address on purpose, and may be signed.
        stored.map(found -> found.getData().get("kubeconfig"))
                .filter(text -> !text.startsWith(WRITTEN_BY_SLIPWAY))
                .ifPresent(theirs -> info.withObjectProperty("data").put("kubeconfig", theirs));
        String digest = Digests.sha256Hex((bindings + info).getBytes(UTF_8));
        if (stored.filter(found -> digest.equals(Names.annotation(found, DIGEST)))
                .isEmpty()) {
            manifests.apply(bindings);
            info.withObject("/metadata/annotations").put(DIGEST, digest);
            manifests.apply(info.toString());
        }
    }

    private static ObjectNode clusterInfo(ClusterInfo cluster) {
        String ca = Base64.getEncoder().encodeToString(cluster.caPem().getBytes(UTF_8));
        ObjectNode info = Json.object().put("apiVersion", "v1").put("kind", "ConfigMap");
        info.putObject("metadata")
                .put("namespace", ClusterInfo.CONFIG_MAP.namespace())
                .put("name", ClusterInfo.CONFIG_MAP.name());
        info.putObject("data")
                .put(
                        "kubeconfig",
                        Kubeconfigs.write(
                                "default",
                                Map.of("server", cluster.server(), "certificate-authority-data", ca),
                                Map.of()))
                .put(ClusterInfo.DNS_KEY, String.join(",", cluster.clusterDns()))
                .put(ClusterInfo.DOMAIN_KEY, cluster.clusterDomain());
        return info;
    }
}
