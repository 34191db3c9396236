package dev.slipway.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.kubernetes.model.annotation.StatusReplicas;
import java.util.List;
import org.jspecify.annotations.Nullable;

@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record EtcdClusterStatus(
        @JsonPropertyDescription("The generation that this status describes; -1 until Slipway has seen the object.")
        @Nullable
        Long observedGeneration,

        @JsonPropertyDescription("Ready, Reconciling and Stalled.")
        List<Condition> conditions,

        @JsonPropertyDescription("etcd's ID for the cluster, in hexadecimal.") @Nullable
        String clusterID,

        @StatusReplicas @JsonPropertyDescription("How many EtcdMembers there are.") @Nullable
        Integer replicas,

        @JsonPropertyDescription("How many members vote.") @Nullable
        Integer voters,

        @JsonPropertyDescription("How many voters served a linearizable read.") @Nullable
        Integer healthyVoters,

        @JsonPropertyDescription("How many more voters can fail before writes stop. Negative once quorum is lost.")
        @Nullable
        Integer failureTolerance,

        @JsonPropertyDescription("The EtcdMember that leads.") @Nullable
        String leader,

        @JsonPropertyDescription("The lowest release that a member runs.") @Nullable
        String version,

        @JsonPropertyDescription("The voters' client URLs.") List<String> endpoints,

        @JsonPropertyDescription("etcd's active alarms: NOSPACE and CORRUPT.")
        List<String> alarms,

        @JsonPropertyDescription("The Secret that holds a client certificate and the endpoints.") @Nullable
        String clientSecretName,

        @JsonPropertyDescription("When the CA's certificate expires, in RFC 3339.") @Nullable
        String caExpiresAt,

        @JsonPropertyDescription("When the client Secret's certificate expires, in RFC 3339.") @Nullable
        String clientCertificateExpiresAt,

        @JsonPropertyDescription("The newest backup of this cluster ID, and any trouble with the next.") @Nullable
        BackupStatus backup) {
    static final EtcdClusterStatus NONE = new EtcdClusterStatus(
            -1L, List.of(), null, null, null, null, null, null, null, List.of(), List.of(), null, null, null, null);

    public EtcdClusterStatus {
        conditions = Formats.orEmpty(conditions);
        endpoints = Formats.orEmpty(endpoints);
        alarms = Formats.orEmpty(alarms);
    }
}
