package dev.slipway.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.Machine;
import dev.slipway.api.Names;
import dev.slipway.route.Route;
import dev.slipway.sim.Yaml;
import io.fabric8.kubernetes.api.model.Node;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No console here ever shows a key, so the machines stay at their handoff and nothing connects to them. */
class FromALaptopTest {
    private static final int EC2_USER_DATA = 16 * 1024;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void timeAwayCountsAgainstNoMachineButTimeAwakeDoes(boolean killed) {
        ClusterFixture fixture = launch("CloudInit");
        List<String> before = names(fixture);

        if (killed) {
            fixture.sim.pause(Duration.ofHours(9));
        } else {
            fixture.sim.sleep(Duration.ofHours(9));
        }
        fixture.sim.run(Duration.ofSeconds(100));

        assertThat(names(fixture)).isEqualTo(before);
        assertThat(fixture.sim.machines.all())
                .allMatch(machine -> machine.getStatus().failureMessage() == null && !machine.isMarkedForDeletion());
        fixture.sim.run(Duration.ofSeconds(60));
        assertThat(names(fixture)).isNotEqualTo(before);
    }

    @ParameterizedTest
    @ValueSource(strings = {"CloudInit", "Ignition", "Shell"})
    void userDataFitsEc2(String format) {
        assertThat(Base64.getDecoder()
                        .decode(launch(format).sim.cloud.vms.get(0).request.userDataBase64()))
                .hasSizeLessThan(EC2_USER_DATA);
    }

    @Test
    void anOperatorInAClusterWantsTheSameRevision() {
        ClusterFixture fixture = launch("CloudInit");
        List<String> fromTheLaptop = names(fixture);

        fixture.sim.laptopRoute = null;
        fixture.sim.restart();
        fixture.sim.run(Duration.ofSeconds(30));

        // A Machine that has not joined is replaced at once if its revision is not the one that is wanted.
        assertThat(names(fixture)).isEqualTo(fromTheLaptop);
        assertThat(fixture.sim.machines.all()).noneMatch(Machine::isMarkedForDeletion);
    }

    /** A laptop can miss both the receipt and the console's line about it. The planner is the same for either channel. */
    @Test
    void nodesMakeUpForLostReceipts() {
        ClusterFixture fixture = new ClusterFixture();
        fixture.sim.handoffClients.receiptsAreLost = true;

        fixture.apply("controlPlane: {replicas: 1}")
                .until(() -> fixture.sim.cloud.running().stream().anyMatch(fixture.planes::serves));

        Machine machine = fixture.sim.machines.all().get(0);
        fixture.planes
                .api()
                .nodes
                .create(Yaml.read(
                        Node.class,
                        "{metadata: {name: %s}, spec: {providerID: '%s'}}"
                                .formatted(Names.of(machine), machine.getSpec().providerID())));
        fixture.settle();

        assertThat(fixture.sim.cloud.vms).hasSize(1);
    }

    private static ClusterFixture launch(String format) {
        ClusterFixture fixture = new ClusterFixture();
        fixture.sim.laptopRoute = Route.DIRECT;
        fixture.sim.classes.edit("general", "spec: {bootstrapFormat: " + format + "}");
        fixture.sim.restart();
        fixture.apply("").until(() -> fixture.sim.cloud.running().size() == 3);
        fixture.sim.run(Duration.ofSeconds(10));
        return fixture;
    }

    private static List<String> names(ClusterFixture fixture) {
        return fixture.controlPlane().stream().sorted().toList();
    }
}
