package dev.slipway.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

@JsonInclude(JsonInclude.Include.NON_EMPTY)
@ValidationRule(
        value = "!has(self.maxAge) || (self.maxAge" + Formats.IS_DURATION
                + " && duration(self.maxAge) >= duration('1m'))",
        message = "must be a duration of 1m or more, such as 720h",
        fieldPath = ".maxAge")
public record DisruptionSpec(
        @Size(max = 24) @JsonPropertyDescription("Replaces machines older than this, such as 720h.") @Nullable
        String maxAge,

        @Size(max = 32)
        @JsonPropertyDescription(
                "When rollouts and maxAge may replace machines. Left out, at any time. Scaling and repair ignore windows.")
        List<Window> windows) {

    static final DisruptionSpec DEFAULTS = new DisruptionSpec(null, List.of());

    public DisruptionSpec {
        windows = Formats.orEmpty(windows);
    }

    @JsonInclude(JsonInclude.Include.NON_EMPTY)
    @ValidationRule(
            value = "self.duration" + Formats.IS_DURATION + " && duration(self.duration) >= duration('1m')",
            message = "must be a duration of 1m or more, such as 4h",
            fieldPath = ".duration")
    public record Window(
            @Required
            @Size(min = 1, max = 128)
            @JsonPropertyDescription("When it opens, as a cron expression such as \"0 2 * * SAT\".")
            String schedule,

            @Required @Size(max = 24) @JsonPropertyDescription("How long it stays open.")
            String duration,

            @Size(max = 64) @JsonPropertyDescription("An IANA name such as Europe/Berlin. Defaults to UTC.") @Nullable
            String timeZone) {}
}
