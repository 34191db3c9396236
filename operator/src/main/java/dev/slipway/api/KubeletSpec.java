package dev.slipway.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.crd.generator.annotation.PreserveUnknownFields;
import org.jspecify.annotations.Nullable;

@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record KubeletSpec(
        @PreserveUnknownFields
        @JsonPropertyDescription("Any KubeletConfiguration fields. They are merged over Slipway's own.")
        @Nullable
        ObjectNode config,

        @JsonPropertyDescription(
                "External when a cloud controller manager runs in the cluster: the node then takes the name that it expects, and waits for it. Defaults to None.")
        @Nullable
        CloudProviderMode cloudProvider) {

    public enum CloudProviderMode {
        @JsonProperty("None")
        NONE,
        @JsonProperty("External")
        EXTERNAL
    }
}
