package dev.slipway.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;

@ValidationRule(value = "self == oldSelf", message = "an EtcdRestore cannot be edited; delete it and apply another")
public record EtcdRestoreSpec(
        @Required
        @Size(max = 253)
        @Pattern(Formats.OBJECT_NAME)
        @JsonPropertyDescription("The EtcdCluster, in the same namespace.")
        String etcdClusterName,

        @Required
        @Pattern("^[0-9a-f]{1,16}$")
        @JsonPropertyDescription(
                "The EtcdCluster's present status.clusterID, in quotes. The restored cluster gets another, so applying this again does nothing.")
        String replacesClusterID,

        @Required @JsonPropertyDescription("The snapshot to restore.")
        SnapshotSource snapshot) {}
