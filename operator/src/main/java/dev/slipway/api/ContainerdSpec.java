package dev.slipway.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.crd.generator.annotation.PreserveUnknownFields;
import io.fabric8.generator.annotation.Size;
import org.jspecify.annotations.Nullable;

@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record ContainerdSpec(
        @Size(min = 1, max = 512) @JsonPropertyDescription("The pause image. Defaults to containerd's own.") @Nullable
        String sandboxImage,

        @PreserveUnknownFields
        @JsonPropertyDescription("Any config.toml settings, as an object. They are merged over Slipway's own.")
        @Nullable
        ObjectNode config) {}
