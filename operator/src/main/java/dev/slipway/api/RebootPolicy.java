package dev.slipway.api;

import com.fasterxml.jackson.annotation.JsonProperty;

public enum RebootPolicy {
    @JsonProperty("Never")
    NEVER,
    @JsonProperty("IfRequired")
    IF_REQUIRED,
    @JsonProperty("Always")
    ALWAYS
}
