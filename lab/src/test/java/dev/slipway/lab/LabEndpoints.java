package dev.slipway.lab;

import dev.slipway.api.EndpointSpec;
import dev.slipway.lab.admin.BalancerSummary;
import dev.slipway.lab.aws.Catalog;
import dev.slipway.lab.gce.GceCatalog;

/** How a Cluster names each of the lab's load balancers. */
public final class LabEndpoints {
    private LabEndpoints() {}

    public static EndpointSpec of(BalancerSummary balancer) {
        return of(balancer.cloud(), balancer.name(), balancer.address());
    }

    public static EndpointSpec of(String cloud, String name, String host) {
        return switch (cloud) {
            case "aws" -> new EndpointSpec(host, null, targetGroup(name), null, null);
            case "gce" -> new EndpointSpec(host, null, null, instanceGroups(name), null);
            case "azure" -> new EndpointSpec(host, null, null, null, backendPool(name));
            default -> throw new IllegalArgumentException("the lab has no cloud " + cloud);
        };
    }

    private static EndpointSpec.Aws targetGroup(String name) {
        return new EndpointSpec.Aws("arn:aws:elasticloadbalancing:%s:%s:targetgroup/%s/0a0000000000000%s"
                .formatted(Catalog.REGION, Catalog.ACCOUNT, name, name.charAt(name.length() - 1)));
    }

    private static EndpointSpec.Gce instanceGroups(String name) {
        return new EndpointSpec.Gce(GceCatalog.ZONES.stream()
                .map(zone -> new EndpointSpec.InstanceGroup(zone, name))
                .toList());
    }

    private static EndpointSpec.Azure backendPool(String name) {
        return new EndpointSpec.Azure("/subscriptions/00000000-0000-4000-8000-0000000001ab/resourceGroups/Shared"
                + "/providers/Microsoft.Network/loadBalancers/" + name + "/backendAddressPools/control-plane");
    }
}
