package dev.slipway.api;

import com.fasterxml.jackson.annotation.JsonProperty;

public enum OperatingSystem {
    @JsonProperty("Ubuntu")
    UBUNTU,
    @JsonProperty("Debian")
    DEBIAN
}
