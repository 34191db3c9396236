package dev.slipway.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import java.util.Map;

@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record HandoffStatus(
        @Required
        @JsonPropertyDescription(
                "The name of the handoff's Lease, Role, RoleBinding and Secret, which exist until it is received.")
        String name,

        @Required @JsonPropertyDescription("Open, Claimed by the machine, Answered by Slipway, or Received.")
        State state,

        @JsonPropertyDescription(
                "While it is Claimed: a PEM request for each key that the machine made, for the Machine's owner to sign.")
        Map<String, String> certificateRequests) {

    public HandoffStatus {
        certificateRequests = Formats.orEmpty(certificateRequests);
    }

    public enum State {
        @JsonProperty("Open")
        OPEN,
        @JsonProperty("Claimed")
        CLAIMED,
        @JsonProperty("Answered")
        ANSWERED,
        @JsonProperty("Received")
        RECEIVED
    }
}
