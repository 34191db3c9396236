package dev.slipway.cli.doctor;

import dev.slipway.api.EndpointSpec;
import dev.slipway.api.Host;
import dev.slipway.api.NodeClass;
import dev.slipway.cloud.doctor.Check;
import dev.slipway.etcd.plan.Urls;
import dev.slipway.route.JumpHost;
import java.io.IOException;
import java.net.URI;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Asks the jump host whether it forwards to the control planes, which need not exist yet. */
record JumpHostChecks(Sources sources) {
    /** A server that drops the connection costs a wait. */
    private static final int HOSTS_TRIED = 5;

    void check(List<MachineGroup> groups) {
        for (MachineGroup group : groups) {
            EndpointSpec endpoint = group.endpoint();
            if (endpoint != null && sources.route().proxyAddress().isPresent()) {
                sources.report().add(group.name(), check(ports(group, endpoint)));
            }
        }
    }

    private Check check(Set<Port> ports) {
        try {
            for (Port port : ports) {
                Optional<String> refusal = sources.route().refusal(port.host(), port.number());
                if (refusal.isPresent()) {
                    return Check.failed("jump host", refusal.get(), JumpHost.ALLOW_FORWARDING);
                }
            }
            return Check.passed("jump host", "it may forward to etcd and the API");
        } catch (IOException e) {
            return Check.notChecked("jump host", String.valueOf(e.getMessage()), null);
        }
    }

    private Set<Port> ports(MachineGroup group, EndpointSpec endpoint) {
        List<String> hosts = sources.find(NodeClass.class, group.nodeClass())
                .map(nodeClass -> nodeClass.getSpec().hosts())
                .map(selector -> sources.files().objects(Host.class).stream()
                        .filter(selector::selects)
                        .map(host -> host.getSpec().address())
                        .limit(HOSTS_TRIED)
                        .toList())
                // An instance's address is not known before its launch, so the jump host must allow any address.
                .orElse(List.of(endpoint.host()));
        Set<Port> ports = new LinkedHashSet<>();
        ports.add(new Port(endpoint.host(), URI.create(endpoint.url()).getPort()));
        for (String host : hosts) {
            ports.add(new Port(host, Urls.CLIENT_PORT));
            ports.add(new Port(host, EndpointSpec.MACHINE_PORT));
        }
        return ports;
    }

    private record Port(String host, int number) {}
}
