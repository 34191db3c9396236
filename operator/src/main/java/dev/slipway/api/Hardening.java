package dev.slipway.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Size;
import java.util.List;
import org.jspecify.annotations.Nullable;

@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record Hardening(
        @JsonPropertyDescription(
                "CIS applies kernel, SSH, file and kubelet settings and audit rules after the CIS benchmarks. Defaults to None.")
        @Nullable
        Profile profile,

        @Size(max = 256) @JsonPropertyDescription("Audit rules, after the profile's own, such as -w /etc/hosts -p wa.")
        List<String> auditRules) {

    public Hardening {
        auditRules = Formats.orEmpty(auditRules);
    }

    public enum Profile {
        @JsonProperty("None")
        NONE,
        @JsonProperty("CIS")
        CIS
    }
}
