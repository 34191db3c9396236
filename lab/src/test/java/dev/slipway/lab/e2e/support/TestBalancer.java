package dev.slipway.lab.e2e.support;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.EndpointSpec;
import dev.slipway.lab.LabEndpoints;
import dev.slipway.lab.admin.BalancerSummary;
import java.util.List;

/** One of the lab's load balancers, for one test alone. Take it before making what uses it, so that it is given back last. */
public final class TestBalancer extends TestEndpoint {
    private static final String FOR_SAMPLES = "api-1";

    private final BalancerSummary taken;

    private TestBalancer(Lab lab, BalancerSummary taken) {
        super(lab);
        this.taken = taken;
    }

    /** The one that samples/cluster/ names. */
    public static TestBalancer ofTheSamples(Lab lab) {
        return new TestBalancer(
                lab,
                lab.cloud().balancers().stream()
                        .filter(balancer -> balancer.cloud().equals("aws")
                                && balancer.name().equals(FOR_SAMPLES))
                        .findFirst()
                        .orElseThrow());
    }

    public static TestBalancer take(Lab lab) {
        return take(lab, "aws");
    }

    public static TestBalancer take(Lab lab, String cloud) {
        for (BalancerSummary balancer : lab.cloud().balancers()) {
            if (balancer.cloud().equals(cloud)
                    && !balancer.name().equals(FOR_SAMPLES)
                    && balancer.members().isEmpty()
                    && claim(lab, balancer.address())) {
                var mine = new TestBalancer(lab, balancer);
                lab.onFailure(() -> "the balancer at " + mine.host() + " has " + mine.members());
                return mine;
            }
        }
        throw new AssertionError("every " + cloud + " balancer of the lab is taken; ./dev down frees them");
    }

    @Override
    public String host() {
        return taken.address();
    }

    @Override
    public EndpointSpec spec() {
        return LabEndpoints.of(taken);
    }

    /** The names of the Machines that are registered, sorted. */
    public List<String> members() {
        return lab.cloud().balancers().stream()
                .filter(balancer -> balancer.address().equals(host()))
                .findFirst()
                .orElseThrow()
                .members();
    }

    @Override
    public void assertMembers(List<String> machines) {
        assertThat(members()).containsExactlyInAnyOrderElementsOf(machines);
    }
}
