package dev.slipway.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

@JsonInclude(JsonInclude.Include.NON_EMPTY)
@ValidationRule(
        value = "self.etcdClusterName == oldSelf.etcdClusterName",
        message = "is fixed; delete this EtcdMember and make another",
        fieldPath = ".etcdClusterName")
public record EtcdMemberSpec(
        @Required
        @Size(max = 253)
        @Pattern(Formats.OBJECT_NAME)
        @JsonPropertyDescription("The EtcdCluster, in the same namespace.")
        String etcdClusterName,

        @Size(min = 1, max = 63)
        @JsonPropertyDescription("The zone. Defaults to the one with the fewest members.")
        @Nullable
        String zone,

        @Size(max = 253)
        @Pattern(Formats.OBJECT_NAME)
        @JsonPropertyDescription("A NodeClass, in place of the template's.")
        @Nullable
        String nodeClassName,

        @Size(max = 50) @JsonPropertyDescription("Instance types in order of preference, in place of the template's.")
        List<String> instanceTypes) {
    public EtcdMemberSpec {
        instanceTypes = Formats.orEmpty(instanceTypes);
    }
}
