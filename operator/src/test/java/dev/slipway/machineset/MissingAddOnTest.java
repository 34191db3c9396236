package dev.slipway.machineset;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.ReadyState;
import java.util.List;
import org.junit.jupiter.api.Test;

class MissingAddOnTest {
    private final PoolFixture fleet = PoolFixture.settled("replicas: 0");

    @Test
    void withoutAPodNetworkAWorkerIsKeptAndThePoolSaysWhatToInstall() {
        fleet.sim.kubelets.registered = this::lackNetwork;
        fleet.edit("replicas: 1");
        fleet.minutes(90);

        assertThat(fleet.readyState().state()).isEqualTo(ReadyState.State.STALLED);
        assertThat(fleet.readyState().reason()).isEqualTo("NoPodNetwork");
        assertThat(fleet.sim.effects.log).doesNotContain("reboot", "terminate");
    }

    @Test
    void aPodNetworkThatComesLateHasTimeToReachEveryNode() {
        fleet.sim.kubelets.registered = this::lackNetwork;
        fleet.edit("replicas: 2");
        fleet.minutes(60);
        List<String> names = fleet.names();

        fleet.sim.kubelets.report(names.get(0), "True");
        fleet.minutes(10);
        fleet.sim.kubelets.report(names.get(1), "True");
        fleet.settle();

        assertThat(fleet.names()).isEqualTo(names);
        assertThat(fleet.sim.effects.log).doesNotContain("reboot", "terminate");
    }

    @Test
    void aNodeThatAloneHasNoNetworkIsStillRepaired() {
        fleet.edit("replicas: 1");
        fleet.settle();
        fleet.sim.kubelets.registered = this::lackNetwork;
        fleet.edit("replicas: 2");
        fleet.minutes(30);

        assertThat(fleet.sim.effects.log).contains("reboot");
    }

    @Test
    void withoutACloudControllerAWorkerIsKept() {
        fleet.sim.kubelets.registered = name -> fleet.sim.cluster.nodes.edit(
                name, "spec: {taints: [{key: node.cloudprovider.kubernetes.io/uninitialized, effect: NoSchedule}]}");
        fleet.edit("replicas: 1");
        fleet.minutes(90);

        assertThat(fleet.readyState().reason()).isEqualTo("NoCloudController");
        assertThat(fleet.sim.effects.log).doesNotContain("reboot", "terminate");
    }

    private void lackNetwork(String node) {
        fleet.sim.cluster.nodes.edit(node, """
                status:
                  conditions:
                    - type: Ready
                      status: 'False'
                      message: 'container runtime network not ready: NetworkReady=false reason:NetworkPluginNotReady'
                      lastTransitionTime: '%s'
                """.formatted(fleet.sim.clock.instant()));
    }
}
