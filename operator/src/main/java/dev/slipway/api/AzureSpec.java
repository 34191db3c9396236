package dev.slipway.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import org.jspecify.annotations.Nullable;

@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record AzureSpec(
        @JsonPropertyDescription("The subscription's ID.") @Nullable
        String subscriptionID,

        @JsonPropertyDescription("The resource group.") @Nullable
        String resourceGroup,

        @JsonPropertyDescription("The location, such as westeurope.") @Nullable
        String location) {}
