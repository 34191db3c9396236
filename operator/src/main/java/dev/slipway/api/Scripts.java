package dev.slipway.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import org.jspecify.annotations.Nullable;

@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record Scripts(
        @JsonPropertyDescription("Runs once the files are written, before any package is installed or disk mounted.")
        @Nullable
        String beforeSetup,

        @JsonPropertyDescription("Runs once containerd and the units are up, before the kubelet starts.") @Nullable
        String beforeJoin,

        @JsonPropertyDescription("Runs once the Node has registered. The Machine is not Ready until it succeeds.")
        @Nullable
        String afterJoin) {}
