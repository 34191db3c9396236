package dev.slipway.target.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import dev.slipway.api.KubernetesVersion;
import dev.slipway.kube.ApiErrors;
import dev.slipway.kube.client.ApiConfigObjects;
import dev.slipway.target.ClusterInfo;
import dev.slipway.target.Discovery;
import dev.slipway.target.DiscoveryOverrides;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.InstantSource;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads what kubeadm or Slipway publishes about a cluster, and falls back on what every cluster has. */
public final class ApiDiscovery implements Discovery {
    private static final ObjectMapper YAML = new YAMLMapper();

    private final ApiConfigObjects objects;
    private final DiscoveryOverrides overrides;
    private final @Nullable String kubeconfigServer;
    private final ExpiringValue<ClusterInfo> info;

    /** @param kubeconfigServer null for the operator's own cluster, whose address may be one that only pods reach */
    public ApiDiscovery(
            KubernetesClient client,
            DiscoveryOverrides overrides,
            @Nullable String kubeconfigServer,
            InstantSource clock) {
        this.kubeconfigServer = kubeconfigServer;

        this.objects = new ApiConfigObjects(client);
        this.overrides = overrides;
        this.info = new ExpiringValue<>(clock, this::read);
    }

    @Override
    public ClusterInfo info() {
        return info.get();
    }

    private ClusterInfo read() {
        JsonNode cluster = overrides.server() != null && overrides.caPem() != null
                ? MissingNode.getInstance()
                : yaml("kube-public", "cluster-info", "kubeconfig").at("/clusters/0/cluster");
        JsonNode kubelet =
                overrides.clusterDomain() != null && !overrides.clusterDns().isEmpty()
                        ? MissingNode.getInstance()
                        : yaml("kube-system", "kubelet-config", "kubelet");
        String server = Optional.ofNullable(overrides.server())
                .or(() -> text(cluster.path("server")))
                .or(() -> Optional.ofNullable(kubeconfigServer))
                .orElseThrow(
                        () -> new InvalidInputException(
                                "--api-server",
                                "the ConfigMap kube-public/cluster-info names no server; start the operator with the URL that nodes should use"));
        String ca = Optional.ofNullable(overrides.caPem())
                .or(() -> text(cluster.path("certificate-authority-data"))
                        .map(data -> new String(Base64.getMimeDecoder().decode(data), UTF_8)))
                .or(() -> entry("kube-public", "kube-root-ca.crt", "ca.crt"))
                .orElseThrow(() -> kubeconfigServer != null
                        ? new InvalidInputException(
                                "spec.join.certificateAuthority", "the cluster does not publish its CA; give it here")
                        : new InvalidInputException(
                                "--cluster-ca-file",
                                "the cluster does not publish its CA; start the operator with a file that holds it"));
        String domain = Optional.ofNullable(overrides.clusterDomain())
                .or(() -> text(kubelet.path("clusterDomain")))
                .or(() -> published(ClusterInfo.DOMAIN_KEY))
                .orElse("cluster.local");
        List<String> dns = dns(kubelet);
        String version = objects.client().getKubernetesVersion().getGitVersion();
        return new ClusterInfo(server, ca, dns, domain, KubernetesVersion.parse(version));
    }

    private List<String> dns(JsonNode kubelet) {
        if (!overrides.clusterDns().isEmpty()) {
            return overrides.clusterDns();
        }
        if (!kubelet.path("clusterDNS").isEmpty()) {
            return kubelet.path("clusterDNS")
                    .valueStream()
                    .map(JsonNode::asText)
                    .toList();
        }
        Optional<String> published = published(ClusterInfo.DNS_KEY);
        if (published.isPresent()) {
            return List.of(published.get().split(","));
        }
        return objects.get(Service.class, new Key("kube-system", "kube-dns")).stream()
                .flatMap(service -> service.getSpec().getClusterIPs().stream())
                .filter(ip -> !ip.equals("None"))
                .toList();
    }

    /** Whoever gives the server and the CA by hand need not be allowed to read this ConfigMap. */
    private Optional<String> published(String key) {
        return ApiErrors.unlessRefused(
                        () -> entry(ClusterInfo.CONFIG_MAP.namespace(), ClusterInfo.CONFIG_MAP.name(), key))
                .filter(text -> !text.isBlank());
    }

    private JsonNode yaml(String namespace, String name, String key) {
        Optional<String> text = entry(namespace, name, key);
        try {
            return text.isEmpty() ? MissingNode.getInstance() : YAML.readTree(text.get());
        } catch (JsonProcessingException e) {
            throw new InvalidInputException(
                    "ConfigMap " + namespace + "/" + name, "its key " + key + " is not YAML; correct it");
        }
    }

    private Optional<String> entry(String namespace, String name, String key) {
        return objects.configMap(new Key(namespace, name))
                .map(ConfigMap::getData)
                .map(data -> data.get(key));
    }

    private static Optional<String> text(JsonNode node) {
        return Optional.ofNullable(node.textValue()).filter(text -> !text.isBlank());
    }
}
