package dev.slipway.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

@JsonInclude(JsonInclude.Include.NON_EMPTY)
@ValidationRule(
        value = "[has(self.aws), has(self.gce), has(self.azure)].filter(given, given).size() == 1",
        message = "set exactly one of aws, gce and azure; use one NodeClass per cloud")
public record NodeClassSpec(
        @JsonPropertyDescription("Launch on Amazon EC2. Set exactly one of aws, gce and azure.") @Nullable
        AwsSpec aws,

        @JsonPropertyDescription(
                "Reserved for Google Compute Engine. This release has no provider for it: the class stalls.")
        @Nullable
        GceSpec gce,

        @JsonPropertyDescription("Reserved for Azure. This release has no provider for it: the class stalls.") @Nullable
        AzureSpec azure,

        @Required
        @Size(min = 1, max = 50)
        @JsonPropertyDescription("Instance types in order of preference. A Machine may override them.")
        List<String> instanceTypes,

        @JsonPropertyDescription(
                "OnDemand (the default), Spot, or SpotFirst, which falls back to on-demand. A Machine may override it.")
        @Nullable
        CapacityType capacityType,

        @JsonPropertyDescription("The boot disk. It is always encrypted, and is deleted with its instance.") @Nullable
        RootDisk rootDisk,

        @JsonPropertyDescription("Cloud tags for the instance and its parts.")
        Map<String, String> tags,

        @JsonPropertyDescription("The image's operating system. Defaults to Ubuntu.") @Nullable
        OperatingSystem os,

        @JsonPropertyDescription("The format of the user data. Follows os when left out.") @Nullable
        BootstrapFormat bootstrapFormat,

        @JsonPropertyDescription("The kubelet's settings.") @Nullable
        KubeletSpec kubelet,

        @JsonPropertyDescription("containerd's settings.") @Nullable
        ContainerdSpec containerd,

        @JsonPropertyDescription("Where a machine gets the programs that its image lacks.") @Nullable
        Downloads downloads,

        @Size(max = 256) @JsonPropertyDescription("Files to write, byte for byte, before anything else is set up.")
        List<FileSpec> files) {

    public NodeClassSpec {
        instanceTypes = Formats.orEmpty(instanceTypes);
        tags = Formats.orEmpty(tags);
        files = Formats.orEmpty(files);
    }

    /** Whether a cloud controller manager initialises these nodes, and so decides what they must be called. */
    public boolean usesExternalCloudProvider() {
        return kubelet != null && kubelet.cloudProvider() == KubeletSpec.CloudProviderMode.EXTERNAL;
    }
}
