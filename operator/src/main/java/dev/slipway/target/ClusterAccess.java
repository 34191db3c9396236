package dev.slipway.target;

import dev.slipway.api.Cluster;
import dev.slipway.api.ClusterSpec;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.JoinSpec;
import dev.slipway.kube.SecretTexts;
import io.fabric8.kubernetes.api.model.Secret;
import java.util.List;

/** How to connect to a Cluster, and what to tell its nodes. When either changes, so does the connection. */
record ClusterAccess(Kubeconfig kubeconfig, Overrides overrides) {
    /** @throws InvalidInputException naming the field of the Secret, or of the kubeconfig in it */
    static ClusterAccess of(Cluster cluster, Secret secret) {
        String text = SecretTexts.of(secret).get(Cluster.KUBECONFIG_KEY);
        if (text == null) {
            throw new InvalidInputException(
                    "data." + Cluster.KUBECONFIG_KEY, "is missing; put the kubeconfig under that key");
        }
        Kubeconfig kubeconfig = Kubeconfig.parse(text);
        return new ClusterAccess(kubeconfig, overrides(cluster, kubeconfig));
    }

    private static Overrides overrides(Cluster cluster, Kubeconfig kubeconfig) {
        ClusterSpec spec = cluster.getSpec();
        if (spec.buildsControlPlane()) {
            return new Overrides(
                    kubeconfig.server(), kubeconfig.caPem(), List.of(cluster.dnsAddress()), cluster.dnsDomain());
        }
        JoinSpec join = spec.joining();
        return new Overrides(join.server(), join.certificateAuthority(), join.clusterDNS(), join.dnsDomain());
    }
}
