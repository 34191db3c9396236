package dev.slipway.api;

import static io.fabric8.crd.generator.annotation.AdditionalPrinterColumn.Type.DATE;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Categories;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;
import java.time.Instant;

@Group(Names.GROUP)
@Version(Names.VERSION)
@ShortNames("swm")
@Categories("slipway")
@JsonClassDescription(
        "One cloud instance and its Node. A Machine gets one instance in its life; deleting it drains and terminates that instance.")
@ValidationRule(
        value = "size(self.metadata.name) <= 63",
        message = "metadata.name becomes the node's host name: shorten it to 63 characters")
@AdditionalPrinterColumn(name = "Phase", jsonPath = ".status.phase")
@AdditionalPrinterColumn(name = "Reason", jsonPath = ".status.conditions[?(@.type==\"Ready\")].reason")
@AdditionalPrinterColumn(name = "Node", jsonPath = ".status.nodeRef.name")
@AdditionalPrinterColumn(name = "Type", jsonPath = ".status.instanceType")
@AdditionalPrinterColumn(name = "Zone", jsonPath = ".status.zone")
@AdditionalPrinterColumn(name = "Version", jsonPath = ".status.kubernetesVersion")
@AdditionalPrinterColumn(name = "Instance", jsonPath = ".status.instanceID", priority = 1)
@AdditionalPrinterColumn(name = "Message", jsonPath = ".status.conditions[?(@.type==\"Ready\")].message", priority = 1)
@AdditionalPrinterColumn(name = "Age", jsonPath = ".metadata.creationTimestamp", type = DATE)
public final class Machine extends CustomResource<MachineSpec, MachineStatus> implements Namespaced {
    private static final long serialVersionUID = 1L;

    @Override
    @Required
    @JsonPropertyDescription(
            "The desired machine. The instance's settings are read once, at launch. Edits to labels, annotations and taints are applied to the Node.")
    public MachineSpec getSpec() {
        return super.getSpec();
    }

    @Override
    @Default(NodeClassStatus.UNOBSERVED)
    @JsonPropertyDescription("What Slipway last saw of the instance and its Node.")
    public MachineStatus getStatus() {
        return requireNonNullElse(super.getStatus(), MachineStatus.NONE);
    }

    /** Unlike the creation timestamp, this survives a move to another cluster. */
    public Instant firstCreatedAt() {
        return Formats.time(Names.annotation(this, Names.CREATED))
                .orElseGet(() -> Instant.parse(getMetadata().getCreationTimestamp()));
    }
}
