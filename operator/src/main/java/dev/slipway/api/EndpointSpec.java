package dev.slipway.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

@JsonInclude(JsonInclude.Include.NON_EMPTY)
@ValidationRule(
        value = "self.host == oldSelf.host && self.port == oldSelf.port",
        message = "host and port cannot change, since every kubelet has been told them; make another Cluster")
public record EndpointSpec(
        @Required
        @Size(max = 253)
        @Pattern("^[A-Za-z0-9:]([-A-Za-z0-9.:]*[A-Za-z0-9])?$")
        @JsonPropertyDescription("The load balancer's DNS name or IP address, with no scheme or port.")
        String host,

        @Min(1)
        @Max(65535)
        @Default("6443")
        @JsonPropertyDescription("The port that it listens on. It passes TCP through to port 6443 of the machines.")
        @Nullable
        Integer port) {

    /** Where each machine's API server listens. */
    public static final int MACHINE_PORT = 6443;

    public int portOrDefault() {
        return requireNonNullElse(port, MACHINE_PORT);
    }

    public String url() {
        return "https://" + (host.contains(":") ? "[" + host + "]" : host) + ":" + portOrDefault();
    }
}
