package dev.slipway.target;

import dev.slipway.api.Key;
import dev.slipway.api.KubernetesVersion;
import java.util.List;

/** What a kubelet must be told about its cluster. */
public record ClusterInfo(
        String server, String caPem, List<String> clusterDns, String clusterDomain, KubernetesVersion version) {
    public static final Key CONFIG_MAP = new Key("kube-public", "cluster-info");

    /** A cluster that Slipway built has this key and the next in {@link #CONFIG_MAP}, beside kubeadm's {@code kubeconfig}. */
    public static final String DNS_KEY = "clusterDNS";

    public static final String DOMAIN_KEY = "clusterDomain";
}
