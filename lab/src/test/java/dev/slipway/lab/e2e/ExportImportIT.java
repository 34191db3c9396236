package dev.slipway.lab.e2e;

import static dev.slipway.lab.e2e.support.Waits.eventually;
import static dev.slipway.lab.e2e.support.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.Machine;
import dev.slipway.api.MachineSet;
import dev.slipway.api.NodeClass;
import dev.slipway.lab.admin.InstanceSummary;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.Installation;
import dev.slipway.lab.e2e.support.SideOperator;
import dev.slipway.lab.e2e.support.SpareApiServer;
import dev.slipway.lab.e2e.support.TestSet;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** The objects of a running pool are imported, one by one, into a new API server whose operator is already running. */
@Order(1)
class ExportImportIT extends EndToEnd {
    @Test
    void theParentFirstAndTheRestShuffledLaunchesAndTerminatesNothing() throws IOException {
        Installation side = new Installation(lab);
        SideOperator first = side.operator().start();
        TestSet set = lab.setIn(side.name())
                .create("{replicas: 3, autoscaling: {max: 5}}")
                .awaitReady();
        SpareApiServer spare = new SpareApiServer(lab);
        first.freeze();
        List<InstanceSummary> instances = set.instances();

        side.copyTo(spare);
        side.operatorOn(spare).start();
        var restored = spare.kube()
                .resources(MachineSet.class)
                .inNamespace(side.name())
                .withName(set.name());
        spare.restore(set.get());
        lab.kube()
                .resources(NodeClass.class)
                .inNamespace(side.name())
                .list()
                .getItems()
                .forEach(spare::restore);
        eventually(() -> TestSet.assertReason(restored.get(), "UnclaimedInstances", "3 instances"));

        List<HasMetadata> rest = new ArrayList<>(set.machines());
        rest.addAll(lab.kube().secrets().inNamespace(side.name()).list().getItems());
        set.machineNames()
                .forEach(name -> rest.add(lab.kube().nodes().withName(name).get()));
        Collections.shuffle(rest, new Random(1));
        for (HasMetadata object : rest) {
            spare.restore(object);
            throughout(Duration.ofSeconds(1), () -> assertThat(set.instances()).isEqualTo(instances));
        }
        // The kubelets still talk to the old API server, so their reports are carried over.
        for (String name : set.machineNames()) {
            var status = lab.kube().nodes().withName(name).get().getStatus();
            spare.kube()
                    .nodes()
                    .withName(name)
                    .subresource("status")
                    .patch(
                            PatchContext.of(PatchType.JSON_MERGE),
                            spare.kube().getKubernetesSerialization().asJson(Map.of("status", status)));
        }

        eventually(() -> TestSet.assertReason(restored.get(), "MachinesReady", "3 of 3"));
        assertThat(spare.kube()
                        .resources(Machine.class)
                        .inNamespace(side.name())
                        .list()
                        .getItems())
                .hasSize(3)
                .allMatch(machine -> machine.getMetadata()
                        .getOwnerReferences()
                        .get(0)
                        .getUid()
                        .equals(restored.get().getMetadata().getUid()));
        assertThat(set.instances()).isEqualTo(instances);
        assertThat(set.everLaunched()).isEqualTo(3);
    }
}
