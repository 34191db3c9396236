package dev.slipway.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The part of a Cluster's spec that its machines are made from, as last accepted. What is absent has its default. */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record ControlPlaneSettings(
        @Required @Size(max = 33) @JsonPropertyDescription("The endpoint's host, and the Cluster's certificateNames.")
        List<String> certificateNames,

        @JsonPropertyDescription("As in the Cluster.") ControlPlaneSpec.@Nullable Component apiServer,
        @JsonPropertyDescription("As in the Cluster.") ControlPlaneSpec.@Nullable Component controllerManager,
        @JsonPropertyDescription("As in the Cluster.") ControlPlaneSpec.@Nullable Component scheduler,

        @Required @JsonPropertyDescription("As in the Cluster.")
        ClusterNetwork network,

        @Size(max = 253)
        @Pattern(Formats.OBJECT_NAME)
        @JsonPropertyDescription("The Cluster's pki.secretName.")
        @Nullable
        String pkiSecretName) {

    public ControlPlaneSettings {
        certificateNames = Formats.orEmpty(certificateNames);
    }
}
