package dev.slipway.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import java.util.List;
import org.jspecify.annotations.Nullable;

@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record NetworkSpec(
        @Size(max = 16) @JsonPropertyDescription("DNS search domains, in addition to the network's own.")
        List<String> searchDomains,

        @JsonPropertyDescription("A pod network without an add-on: a bridge on the Node's pod CIDR.") @Nullable
        Bridge bridge,

        @JsonPropertyDescription(
                "Keep pods from the cloud's metadata service. Pods on the host's network still reach it. Defaults to true on GCE and Azure; on AWS a hop limit keeps pods out.")
        @Nullable
        Boolean blockPodsFromMetadata) {

    public NetworkSpec {
        searchDomains = Formats.orEmpty(searchDomains);
    }

    @JsonInclude(JsonInclude.Include.NON_EMPTY)
    public record Bridge(
            @Required
            @JsonPropertyDescription("Whether to set up the bridge. Routes between nodes are the cluster's to make.")
            boolean enabled,

            @Min(1280) @Max(9216) @JsonPropertyDescription("The pods' MTU. Defaults to the kernel's, 1500.") @Nullable
            Integer mtu,

            @JsonPropertyDescription(
                    "Give traffic that leaves the node's pod CIDR the node's address. Defaults to true.")
            @Nullable
            Boolean masquerade) {}
}
