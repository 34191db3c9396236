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
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

@JsonInclude(JsonInclude.Include.NON_EMPTY)
@ValidationRule(
        value = "self.host == oldSelf.host && self.port == oldSelf.port",
        message = "host and port cannot change, since every kubelet has been told them; make another Cluster")
@ValidationRule(
        value = "[has(self.aws), has(self.gce), has(self.azure)].filter(given, given).size() <= 1",
        message = "set at most one of aws, gce and azure")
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
        Integer port,

        @JsonPropertyDescription(
                "The AWS target group to keep the machines in. With none of aws, gce and azure, adding and removing them is up to you.")
        @Nullable
        Aws aws,

        @JsonPropertyDescription("The Compute Engine instance groups to keep the machines in.") @Nullable
        Gce gce,

        @JsonPropertyDescription("The Azure backend pool to keep the machines in.") @Nullable
        Azure azure) {

    /** Where each machine's API server listens. */
    public static final int MACHINE_PORT = 6443;

    public EndpointSpec(String host, @Nullable Integer port) {
        this(host, port, null, null, null);
    }

    /** The name of the block that is set. */
    public Optional<String> cloud() {
        if (aws != null) {
            return Optional.of("aws");
        }
        return gce != null ? Optional.of("gce") : Optional.ofNullable(azure).map(block -> "azure");
    }

    public String url() {
        return "https://" + (host.contains(":") ? "[" + host + "]" : host) + ":"
                + requireNonNullElse(port, MACHINE_PORT);
    }

    @ValidationRule(
            value =
                    "self.targetGroupARN.matches('^arn:[a-z-]+:elasticloadbalancing:[a-z0-9-]+:[0-9]{12}:targetgroup/[A-Za-z0-9-]{1,32}/[0-9a-f]+$')",
            message = "must be a target group's ARN, which ends in :targetgroup/NAME/ID, and not the load balancer's",
            fieldPath = ".targetGroupARN")
    public record Aws(
            @Required
            @Size(max = 256)
            @JsonPropertyDescription(
                    "A TCP target group with the target type instance, in the machines' account and VPC.")
            String targetGroupARN) {}

    @ValidationRule(
            value = "self.instanceGroups.all(one, self.instanceGroups.exists_one(other, other.zone == one.zone))",
            message = "names two groups in one zone; keep one",
            fieldPath = ".instanceGroups")
    public record Gce(
            @Required
            @Size(min = 1, max = 8)
            @JsonPropertyDescription(
                    "An unmanaged instance group of the machines' project for each zone that they run in.")
            List<InstanceGroup> instanceGroups) {

        public Gce {
            instanceGroups = Formats.orEmpty(instanceGroups);
        }

        public Optional<String> groupIn(String zone) {
            return instanceGroups.stream()
                    .filter(group -> group.zone().equals(zone))
                    .map(InstanceGroup::name)
                    .findFirst();
        }
    }

    public record InstanceGroup(
            @Required
            @Size(max = 63)
            @Pattern("^[a-z]+-[a-z0-9]+-[a-z0-9]+$")
            @JsonPropertyDescription("The zone, such as europe-west1-b.")
            String zone,

            @Required
            @Size(max = 63)
            @Pattern("^[a-z]([-a-z0-9]*[a-z0-9])?$")
            @JsonPropertyDescription("The group's name.")
            String name) {}

    @ValidationRule(
            value =
                    "self.backendPoolID.matches('(?i)^/subscriptions/[0-9a-f-]{36}/resourceGroups/[^/]+/providers/Microsoft[.]Network/loadBalancers/[^/]+/backendAddressPools/[^/]+$')",
            message =
                    "must be a backend pool's resource ID, which ends in /loadBalancers/NAME/backendAddressPools/NAME",
            fieldPath = ".backendPoolID")
    public record Azure(
            @Required
            @Size(max = 512)
            @JsonPropertyDescription(
                    "The resource ID of a backend pool that takes network interfaces, in the machines' virtual network.")
            String backendPoolID) {}
}
