package dev.slipway.target;

import dev.slipway.api.KubernetesVersion;
import java.util.List;

/** What a kubelet must be told about its cluster. */
public record ClusterInfo(
        String server, String caPem, List<String> clusterDns, String clusterDomain, KubernetesVersion version) {}
