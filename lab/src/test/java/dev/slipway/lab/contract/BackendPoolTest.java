package dev.slipway.lab.contract;

import static dev.slipway.lab.contract.Driver.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.slipway.cloud.CloudException;
import dev.slipway.cloud.CloudProvider;
import dev.slipway.cloud.LoadBalancer;
import dev.slipway.cloud.azure.AzureProvider;
import dev.slipway.lab.LabEndpoints;
import dev.slipway.lab.admin.BalancerSummary;
import dev.slipway.lab.azure.LabAzure;
import dev.slipway.lab.fault.Fault;
import dev.slipway.lab.fault.FaultKind;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Joining a pool writes the whole network interface back, which must undo nothing that happened meanwhile. */
class BackendPoolTest extends ProviderFixture {
    @Override
    protected CloudProvider provider() {
        return new AzureProvider("http://127.0.0.1:1", Map.of(), 1000, new SimpleMeterRegistry());
    }

    @Override
    protected String classYaml() {
        return LabAzure.CLASS;
    }

    @Override
    protected Map<String, String> secret() {
        return new LabAzure(lab.url()).principal(AzureClient.granted(), List.of());
    }

    @Override
    protected List<String> leftovers() {
        return new LabAzure(lab.url()).resources();
    }

    @Test
    void aLateWriteNeitherDropsAnotherPoolNorBringsBackADeletedInterface() {
        String id = driver.running(driver.request("api")).id();
        refusesLate(() -> pool("api-2").add(id), () -> pool("api-3").add(id));
        pool("api-2").add(id);
        assertThat(lab.admin.balancers())
                .filteredOn(balancer -> !balancer.members().isEmpty())
                .extracting(BalancerSummary::name)
                .containsExactly("api-2", "api-3");

        refusesLate(() -> pool("api-2").remove(id), () -> driver.remove(id));
        assertThat(leftovers()).isEmpty();
    }

    private void refusesLate(Runnable write, Runnable meanwhile) {
        lab.admin.inject(Fault.of(FaultKind.HOLD_BEFORE)
                .onAction("NetworkInterfaces_CreateOrUpdate")
                .times(1));
        var outcome = CompletableFuture.supplyAsync(
                () -> catchThrowableOfType(CloudException.class, write::run), task -> new Thread(task).start());
        soon().until(() -> !lab.admin.held().isEmpty());
        meanwhile.run();
        lab.admin.release();
        assertThat(outcome.join())
                .extracting(CloudException::code, CloudException::kind)
                .containsExactly("PreconditionFailed", CloudException.Kind.UNKNOWN_OUTCOME);
    }

    private LoadBalancer pool(String balancer) {
        return driver.api.loadBalancer(LabEndpoints.of("azure", balancer, "api.example"));
    }
}
