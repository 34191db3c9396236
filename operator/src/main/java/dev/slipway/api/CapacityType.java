package dev.slipway.api;

import com.fasterxml.jackson.annotation.JsonProperty;

public enum CapacityType {
    @JsonProperty("OnDemand")
    ON_DEMAND,
    @JsonProperty("Spot")
    SPOT,
    @JsonProperty("SpotFirst")
    SPOT_FIRST
}
