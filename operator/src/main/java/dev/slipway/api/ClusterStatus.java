package dev.slipway.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.kubernetes.model.annotation.StatusReplicas;
import java.util.List;
import org.jspecify.annotations.Nullable;

@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record ClusterStatus(
        @JsonPropertyDescription("The generation that this status describes; -1 until Slipway has seen the object.")
        @Nullable
        Long observedGeneration,

        @JsonPropertyDescription("Ready, Reconciling and Stalled.")
        List<Condition> conditions,

        @JsonPropertyDescription("The release of the oldest API server. No kubelet may be newer.") @Nullable
        String kubernetesVersion,

        @JsonPropertyDescription("The API's URL.") @Nullable String endpoint,

        @JsonPropertyDescription(
                "The address that a built cluster's kubelets send pods to for DNS. Give it to the DNS Service.")
        @Nullable
        String dnsAddress,

        @JsonPropertyDescription("The domain of a built cluster's Services.") @Nullable
        String dnsDomain,

        @StatusReplicas @JsonPropertyDescription("How many control-plane Machines there are.") @Nullable
        Integer replicas,

        @JsonPropertyDescription("How many of them have a ready API server that is behind the endpoint.") @Nullable
        Integer readyReplicas,

        @JsonPropertyDescription("The Secret whose key value holds the kubeconfig.") @Nullable
        String kubeconfigSecretName,

        @JsonPropertyDescription("When the certificate in a built cluster's kubeconfig expires, in RFC 3339.") @Nullable
        String kubeconfigExpiresAt,

        @JsonPropertyDescription("When the certificate of a built cluster's CA expires, in RFC 3339.") @Nullable
        String caExpiresAt,

        @JsonPropertyDescription(
                "True if the cluster manages itself: the operator keeps this object in the cluster that it describes, and will not delete or restore that.")
        @Nullable
        Boolean home) {

    static final ClusterStatus NONE =
            new ClusterStatus(-1L, List.of(), null, null, null, null, null, null, null, null, null, null);

    public ClusterStatus {
        conditions = Formats.orEmpty(conditions);
    }
}
