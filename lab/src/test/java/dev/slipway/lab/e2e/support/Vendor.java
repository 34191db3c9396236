package dev.slipway.lab.e2e.support;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.HasMetadata;

/** What an end-to-end test needs to know to run on each cloud. */
public enum Vendor {
    AWS("nodeclass", "aws: {image: {id: " + Lab.SIMULATED_IMAGE + "}}", "RunInstances", "m7i.xlarge", "m6i.large"),
    GCE("nodeclass-gce", "gce: {image: {family: lab-simulated}}", "instances.insert", "n1-standard-4", "e2-standard-2"),
    AZURE(
            "nodeclass-azure",
            "azure: {image: {urn: 'Lab:debian:simulated:latest'}}",
            "VirtualMachines_CreateOrUpdate",
            "Standard_D4s_v5",
            "Standard_D2as_v5");

    public final String launchAction;

    /** No other test prefers it, which matters because the operator remembers a shortage for every Machine. */
    public final String type;

    public final String otherType;
    private final String sample;
    private final String simulated;

    Vendor(String sample, String simulated, String launchAction, String type, String otherType) {
        this.sample = sample;
        this.simulated = simulated;
        this.launchAction = launchAction;
        this.type = type;
        this.otherType = otherType;
    }

    /** Creates a class of simulated instances, with these changes to its spec. */
    public HasMetadata nodeClass(Lab lab, String changes) {
        return nodeClass(lab, "default", changes);
    }

    public HasMetadata nodeClass(Lab lab, String namespace, String changes) {
        ObjectNode manifest = manifest(lab, namespace, changes);
        Yaml.overlay(manifest.withObject("/spec"), Yaml.parse(simulated));
        return lab.create(manifest);
    }

    public HasMetadata realNodeClass(Lab lab, String changes) {
        return lab.create(manifest(lab, "default", changes));
    }

    private ObjectNode manifest(Lab lab, String namespace, String changes) {
        ObjectNode manifest = Yaml.sample("quickstart/" + sample + ".yaml");
        manifest.withObject("/metadata").put("namespace", namespace).put("name", lab.name("class"));
        manifest.withObject("/spec").putArray("instanceTypes").add(type);
        Yaml.overlay(manifest.withObject("/spec"), Yaml.parse(changes));
        return manifest;
    }
}
