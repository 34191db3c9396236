package dev.slipway.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import java.util.List;

@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record NtpSpec(
        @Required @Size(min = 1, max = 16) @JsonPropertyDescription("Host names or addresses, in place of the image's.")
        List<String> servers) {

    public NtpSpec {
        servers = Formats.orEmpty(servers);
    }
}
