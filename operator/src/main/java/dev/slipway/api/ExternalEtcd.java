package dev.slipway.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import java.util.List;
import org.jspecify.annotations.Nullable;

@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record ExternalEtcd(
        @Required
        @Size(min = 1, max = 9)
        @JsonPropertyDescription("Client URLs of one or more members. The others are found through these.")
        List<String> endpoints,

        @Size(max = 253)
        @Pattern(Formats.OBJECT_NAME)
        @JsonPropertyDescription("A Secret with ca.crt, tls.crt and tls.key. Needed for https.")
        @Nullable
        String clientSecretName) {

    public ExternalEtcd {
        endpoints = Formats.orEmpty(endpoints);
    }
}
