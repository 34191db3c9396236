package dev.slipway.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import java.util.List;
import org.jspecify.annotations.Nullable;

@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record UnitSpec(
        @Required @Size(min = 1, max = 255) @JsonPropertyDescription("The unit's full name, such as fstrim.timer.")
        String name,

        @JsonPropertyDescription(
                "Enabled starts the unit before the node joins, in the order of this list. Disabled and Masked stop it. Left out, the unit is only defined, or keeps the image's state.")
        @Nullable
        State state,

        @Size(min = 1) @JsonPropertyDescription("The unit file. Leave it out for a unit that the image has.") @Nullable
        String content,

        @Size(max = 16) @JsonPropertyDescription("Files that change part of the unit.")
        List<DropIn> dropIns) {

    public UnitSpec {
        dropIns = Formats.orEmpty(dropIns);
    }

    public enum State {
        @JsonProperty("Enabled")
        ENABLED,
        @JsonProperty("Disabled")
        DISABLED,
        @JsonProperty("Masked")
        MASKED
    }

    public record DropIn(
            @Required
            @Size(max = 255)
            @Pattern("^[A-Za-z0-9_][A-Za-z0-9_.-]*[.]conf$")
            @JsonPropertyDescription("The file's name, such as 50-limits.conf.")
            String name,

            @Required @JsonPropertyDescription("The file's text.")
            String content) {}
}
