package dev.slipway.cli.doctor;

import dev.slipway.api.EndpointSpec;
import dev.slipway.api.Host;
import dev.slipway.api.NodeClass;
import dev.slipway.cloud.doctor.Check;
import dev.slipway.etcd.plan.Urls;
import dev.slipway.route.JumpHost;
import dev.slipway.route.Route;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Asks the jump host whether it forwards to the control planes, which need not exist yet. */
record JumpHostChecks(Sources sources) {
    /** A server that drops the connection costs a wait. */
    private static final int HOSTS_TRIED = 5;

    void check(List<MachineGroup> groups) {
        for (MachineGroup group : groups) {
            EndpointSpec endpoint = group.endpoint();
            if (endpoint != null && sources.route().proxyAddress().isPresent()) {
                sources.report()
                        .add(
                                group.name(),
                                refusal(group, endpoint)
                                        .map(refusal -> Check.failed("jump host", refusal, JumpHost.ALLOW_FORWARDING))
                                        .orElse(Check.passed("jump host", "it may forward to etcd and the API")));
            }
        }
    }

    private Optional<String> refusal(MachineGroup group, EndpointSpec endpoint) {
        Route route = sources.route();
        List<String> hosts = sources.find(NodeClass.class, group.nodeClass())
                .map(nodeClass -> nodeClass.getSpec().hosts())
                .map(selector -> sources.files().objects(Host.class).stream()
                        .filter(selector::selects)
                        .map(host -> host.getSpec().address())
                        .limit(HOSTS_TRIED)
                        .toList())
                // An instance's address is not known before its launch, so the jump host must allow any address.
                .orElse(List.of(endpoint.host()));
        return Stream.concat(
                        Stream.of(new Port(
                                endpoint.host(), URI.create(endpoint.url()).getPort())),
                        hosts.stream()
                                .flatMap(host -> Stream.of(
                                        new Port(host, Urls.CLIENT_PORT), new Port(host, EndpointSpec.MACHINE_PORT))))
                .distinct()
                .flatMap(port -> route.refusal(port.host(), port.number()).stream())
                .findFirst();
    }

    private record Port(String host, int number) {}
}
