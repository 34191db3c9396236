package dev.slipway.lab.e2e.support;

import dev.slipway.api.EndpointSpec;
import java.util.List;
import java.util.stream.IntStream;

/** An address for a Cluster's machines to hold. */
public final class TestVirtualIp extends TestEndpoint {
    private final String address;

    private TestVirtualIp(Lab lab, String address) {
        super(lab);
        this.address = address;
    }

    public static TestVirtualIp at(Lab lab, String address) {
        return new TestVirtualIp(lab, address);
    }

    /** A free one in the subnet of the lab's instances and servers. Take it before making what uses it. */
    public static TestVirtualIp take(Lab lab) {
        return take(lab, "10.77.0.", 100);
    }

    /** As {@link #take}, in the network of the lab's Incus. */
    public static TestVirtualIp takeOnIncus(Lab lab) {
        return take(lab, "10.78.0.", 110);
    }

    private static TestVirtualIp take(Lab lab, String subnet, int first) {
        return at(
                lab,
                IntStream.range(first, first + 10)
                        .mapToObj(number -> subnet + number)
                        .filter(address -> claim(lab, address))
                        .findFirst()
                        .orElseThrow(() -> new AssertionError("every virtual IP is taken; ./dev down frees them")));
    }

    @Override
    public String host() {
        return address;
    }

    @Override
    public EndpointSpec spec() {
        return new EndpointSpec(address, null, null, null, null, new EndpointSpec.VirtualIp(null));
    }

    /** The machines elect the holder themselves, so there is no list to check. */
    @Override
    public void assertMembers(List<String> machines) {}

    /** Returns as soon as a new connection from the lab's network reaches an API server that is ready. */
    public void awaitAnswer() {
        Dev.program(List.of(
                "nsenter",
                "--net=/run/netns/" + lab.setting("LAB_NETWORK"),
                "sh",
                "-c",
                "until curl -qfsk --noproxy '*' --connect-timeout 0.3 -m 2 \"$0\"; do sleep 0.1; done",
                "https://%s:%d/readyz".formatted(address, EndpointSpec.MACHINE_PORT)));
    }
}
