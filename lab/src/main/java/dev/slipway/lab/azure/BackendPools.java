package dev.slipway.lab.azure;

import dev.slipway.lab.core.Balancer;
import dev.slipway.lab.core.Cloud;
import java.util.List;

/** Each balancer has one pool, {@code control-plane}. A VM joins it through an update of its interface. */
record BackendPools(Cloud cloud) {
    private static final String PREFIX =
            Subscription.PATH + "/resourceGroups/Shared/providers/Microsoft.Network/loadBalancers/";

    /** Those that an interface's body names. */
    List<Balancer> namedIn(ArmCall call) {
        return call.body()
                .at("/properties/ipConfigurations/0/properties/loadBalancerBackendAddressPools")
                .valueStream()
                .map(pool -> linked(call, pool.path("id").asText()))
                .toList();
    }

    private Balancer linked(ArmCall call, String id) {
        call.principal().needLinked("Microsoft.Network/loadBalancers/backendAddressPools/join/action", id);
        return all().stream()
                .filter(balancer -> id.equalsIgnoreCase(PREFIX + balancer.name() + "/backendAddressPools/control-plane")
                        && call.body().path("location").asText().equals(Size.ZONAL_LOCATION))
                .findFirst()
                .orElseThrow(() -> ArmError.invalidReference(id));
    }

    void assign(Vm vm, List<Balancer> pools) {
        vm.instance()
                .map(instance -> new Balancer.Target(instance, Balancer.PORT))
                .ifPresent(target -> {
                    for (Balancer balancer : all()) {
                        if (pools.contains(balancer)) {
                            balancer.add(target);
                        } else {
                            balancer.remove(target);
                        }
                    }
                });
    }

    private List<Balancer> all() {
        return cloud.balancers("azure");
    }
}
