package dev.slipway.api;

import com.fasterxml.jackson.annotation.JsonProperty;

public enum BootstrapFormat {
    @JsonProperty("CloudInit")
    CLOUD_INIT
}
