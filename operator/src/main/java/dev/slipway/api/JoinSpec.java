package dev.slipway.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Size;
import java.util.List;
import org.jspecify.annotations.Nullable;

@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record JoinSpec(
        @Size(max = 512)
        @Pattern("^https://[A-Za-z0-9.:\\[\\]-]+(/[A-Za-z0-9._~/-]*)?$")
        @JsonPropertyDescription(
                "The API's URL, as nodes reach it. Defaults to that in kube-public/cluster-info, or else the kubeconfig's.")
        @Nullable
        String server,

        @Size(max = 16384)
        @Pattern("-----BEGIN CERTIFICATE-----")
        @JsonPropertyDescription(
                "The cluster's CA certificates, in PEM. Defaults to those in kube-public/cluster-info, or else kube-root-ca.crt.")
        @Nullable
        String certificateAuthority,

        @Size(max = 3)
        @JsonPropertyDescription(
                "The DNS servers that pods are given. Defaults to those in kube-system/kubelet-config, or else the Service kube-dns.")
        List<String> clusterDNS,

        @Size(max = 253)
        @Pattern(Formats.OBJECT_NAME)
        @JsonPropertyDescription(
                "The domain of Services' names. Defaults to that in kube-system/kubelet-config, or else cluster.local.")
        @Nullable
        String dnsDomain) {

    static final JoinSpec DISCOVERED = new JoinSpec(null, null, List.of(), null);

    public JoinSpec {
        clusterDNS = Formats.orEmpty(clusterDNS);
    }
}
