package dev.slipway.api;

import com.fasterxml.jackson.annotation.JsonProperty;

public enum AutomaticUpdates {
    @JsonProperty("ImageDefault")
    IMAGE_DEFAULT,
    @JsonProperty("Disabled")
    DISABLED
}
