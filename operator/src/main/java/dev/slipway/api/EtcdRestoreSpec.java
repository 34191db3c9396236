package dev.slipway.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

@JsonInclude(JsonInclude.Include.NON_NULL)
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
        SnapshotSource snapshot,

        @JsonPropertyDescription(
                "Do not back up the data that is about to be replaced. Defaults to false: if the EtcdCluster has spec.backup and a member still answers, the restore waits for that backup.")
        @Nullable
        Boolean skipBackup) {}
