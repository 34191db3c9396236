package dev.slipway.api;

import com.fasterxml.jackson.annotation.JsonProperty;

public enum BootstrapFormat {
    @JsonProperty("CloudInit")
    CLOUD_INIT("CloudInit"),
    @JsonProperty("Ignition")
    IGNITION("Ignition"),
    @JsonProperty("Shell")
    SHELL("Shell");

    private final String spelling;

    BootstrapFormat(String spelling) {
        this.spelling = spelling;
    }

    /** As it is written in YAML. */
    public String spelling() {
        return spelling;
    }
}
