package dev.slipway.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import org.jspecify.annotations.Nullable;

@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record GceSpec(
        @JsonPropertyDescription("The project's ID.") @Nullable
        String project,

        @JsonPropertyDescription("The region, such as europe-west1.") @Nullable
        String region) {}
