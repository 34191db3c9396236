package dev.slipway.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import java.util.List;
import org.jspecify.annotations.Nullable;

@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record EtcdRestoreStatus(
        @JsonPropertyDescription("The generation that this status describes; -1 until Slipway has seen the object.")
        @Nullable
        Long observedGeneration,

        @JsonPropertyDescription("Ready, Reconciling and Stalled.")
        List<Condition> conditions,

        @JsonPropertyDescription("Pending (nothing has been changed), Stopping, Restoring, CleaningUp or Completed.")
        @Nullable
        Phase phase,

        @JsonPropertyDescription("The restored cluster's ID.") @Nullable
        String clusterID) {

    static final EtcdRestoreStatus NONE = new EtcdRestoreStatus(-1L, List.of(), null, null);

    public EtcdRestoreStatus {
        conditions = Formats.orEmpty(conditions);
    }

    public enum Phase {
        @JsonProperty("Pending")
        PENDING,
        @JsonProperty("Stopping")
        STOPPING,
        @JsonProperty("Restoring")
        RESTORING,
        @JsonProperty("CleaningUp")
        CLEANING_UP,
        @JsonProperty("Completed")
        COMPLETED
    }
}
