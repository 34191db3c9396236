package dev.slipway.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;

public record Address(
        @Required @JsonPropertyDescription("InternalIP, ExternalIP, InternalDNS or ExternalDNS.")
        String type,

        @Required @JsonPropertyDescription("The address or name.")
        String address) {}
