package dev.slipway.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import java.util.List;
import org.jspecify.annotations.Nullable;

@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record UserSpec(
        @Required
        @Size(max = 32)
        @Pattern("^[a-z_][a-z0-9_.-]*$")
        @JsonPropertyDescription("The login name. A user that the image has is kept, and gains the groups and keys.")
        String name,

        @Min(1) @Max(2147483647) @JsonPropertyDescription("The user's number. Defaults to a free one.") @Nullable
        Integer uid,

        @JsonPropertyDescription("Make an account for a service, with no home directory and no login.") @Nullable
        Boolean system,

        @Size(max = 32) @JsonPropertyDescription("Further groups. Those that do not exist are made.")
        List<String> groups,

        @JsonPropertyDescription("Allow any command through sudo, with no password.") @Nullable
        Boolean sudo,

        @Size(max = 64) @JsonPropertyDescription("Public keys, each one line of authorized_keys.")
        List<String> sshAuthorizedKeys) {

    public UserSpec {
        groups = Formats.orEmpty(groups);
        sshAuthorizedKeys = Formats.orEmpty(sshAuthorizedKeys);
    }
}
