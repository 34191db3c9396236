package dev.slipway.api;

import static io.fabric8.crd.generator.annotation.AdditionalPrinterColumn.Type.BOOLEAN;
import static io.fabric8.crd.generator.annotation.AdditionalPrinterColumn.Type.DATE;
import static io.fabric8.crd.generator.annotation.AdditionalPrinterColumn.Type.INTEGER;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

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

@Group(Names.GROUP)
@Version(Names.VERSION)
@ShortNames("swc")
@Categories("slipway")
@JsonClassDescription(
        "A Kubernetes cluster for Machines to join: one that exists already, or a control plane that Slipway builds.")
@ValidationRule(
        value = "!has(self.spec.controlPlane) || self.metadata.name.matches('^[a-z]([-a-z0-9]{0,46}[a-z0-9])?$')",
        message =
                "metadata.name goes into host and Service names: use up to 48 letters, digits and hyphens, starting with a letter")
@AdditionalPrinterColumn(name = "Ready", jsonPath = ".status.conditions[?(@.type==\"Ready\")].status")
@AdditionalPrinterColumn(name = "Reason", jsonPath = ".status.conditions[?(@.type==\"Ready\")].reason")
@AdditionalPrinterColumn(name = "Serving", jsonPath = ".status.readyReplicas", type = INTEGER)
@AdditionalPrinterColumn(name = "Version", jsonPath = ".status.kubernetesVersion")
@AdditionalPrinterColumn(name = "Endpoint", jsonPath = ".status.endpoint")
@AdditionalPrinterColumn(name = "Home", jsonPath = ".status.home", type = BOOLEAN)
@AdditionalPrinterColumn(name = "Message", jsonPath = ".status.conditions[?(@.type==\"Ready\")].message", priority = 1)
@AdditionalPrinterColumn(name = "Age", jsonPath = ".metadata.creationTimestamp", type = DATE)
public final class Cluster extends CustomResource<ClusterSpec, ClusterStatus> implements Namespaced {
    public static final String KUBECONFIG_KEY = "value";

    private static final long serialVersionUID = 1L;

    @Override
    @Required
    @JsonPropertyDescription(
            "Set kubeconfigSecretName for a cluster that exists. To build a cluster, set controlPlane, kubernetesVersion and etcd.")
    public ClusterSpec getSpec() {
        return super.getSpec();
    }

    @Override
    @Default(NodeClassStatus.UNOBSERVED)
    @JsonPropertyDescription("What Slipway last saw of the cluster.")
    public ClusterStatus getStatus() {
        return requireNonNullElse(super.getStatus(), ClusterStatus.NONE);
    }

    /** Returns the value that this Cluster's children have in {@link Names#PARENT}. */
    public String asParent() {
        return getKind() + "/" + getMetadata().getName();
    }

    /** The status comes first here and in {@link #dnsDomain}, because the spec may hold an edit that was refused. */
    public String dnsAddress() {
        return requireNonNullElseGet(getStatus().dnsAddress(), getSpec().networkOrDefault()::dnsAddress);
    }

    public String dnsDomain() {
        return requireNonNullElseGet(getStatus().dnsDomain(), getSpec().networkOrDefault()::dnsDomainOrDefault);
    }

    /** This is for commands. The operator asks its own caches, since a status may have been written elsewhere. */
    public boolean saysHome() {
        return Boolean.TRUE.equals(getStatus().home());
    }

    /** Returns whether deletion has got past every protection. */
    public boolean deletionHasBegun() {
        return isMarkedForDeletion()
                && ReadyState.of(getStatus().conditions())
                        .filter(readyState -> readyState.is(Reason.DELETING_WORKERS, Reason.DELETING_CONTROL_PLANE))
                        .isPresent();
    }

    /** Returns the user's Secret or, for a cluster that Slipway builds, the Secret that Slipway writes. */
    public Key kubeconfigSecret() {
        return Key.of(this)
                .sibling(requireNonNullElse(
                        getSpec().kubeconfigSecretName(), getMetadata().getName() + "-kubeconfig"));
    }
}
