package dev.slipway.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.Map;
import org.jspecify.annotations.Nullable;

@JsonInclude(JsonInclude.Include.NON_EMPTY)
@ValidationRule(
        value = "!has(self.spec.providerID)",
        message = "names one instance, so a template cannot have it; remove it",
        fieldPath = ".spec.providerID")
public record MachineTemplate(
        @JsonPropertyDescription("Labels and annotations for the Machines. For their Nodes, see spec.nodeLabels.")
        @Nullable
        Metadata metadata,

        @Required @JsonPropertyDescription("Each Machine's spec.")
        MachineSpec spec) {

    @JsonInclude(JsonInclude.Include.NON_EMPTY)
    public record Metadata(
            @Size(max = 64) @JsonPropertyDescription("Labels for each Machine.")
            Map<String, String> labels,

            @Size(max = 64) @JsonPropertyDescription("Annotations for each Machine, such as deletion hooks.")
            Map<String, String> annotations) {
        public Metadata {
            labels = Formats.orEmpty(labels);
            annotations = Formats.orEmpty(annotations);
        }
    }

    public Map<String, String> labels() {
        return metadata == null ? Map.of() : metadata.labels();
    }

    public Map<String, String> annotations() {
        return metadata == null ? Map.of() : metadata.annotations();
    }
}
