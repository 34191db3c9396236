package dev.slipway.machine;

import dev.slipway.api.MachinePhase;
import dev.slipway.sim.Drill;
import dev.slipway.sim.Invariants;
import dev.slipway.sim.Workflow;
import dev.slipway.sim.WorkflowSuite;
import dev.slipway.sim.World;
import dev.slipway.sim.Yaml;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.List;

public class MachineWorkflowsTest extends WorkflowSuite {
    @Override
    protected List<Drill> drills() {
        return List.of(
                new Drill("launch", () -> new Life(false), 40, 25_000).pinning(63, 97, 118, 2928, 5753, 9420, 15752),
                new Drill("delete", () -> new Life(true), 40, 55_000).pinning(41, 386, 1300, 2453, 37033));
    }

    /** One Machine's launch, and perhaps its deletion, with a pod to evict. */
    private record Life(World world, boolean ends) implements Workflow {
        Life(boolean ends) {
            this(new World(), ends);
        }

        @Override
        public List<Act> acts() {
            Act launch = new Act(
                    () -> world.machines.create(Yaml.machine("m", "nodeLabels: {a: b}")),
                    () -> world.machines.get("m").getStatus().phase() == MachinePhase.READY);
            return ends
                    ? List.of(
                            launch,
                            new Act(this::delete, () -> world.machines.all().isEmpty()))
                    : List.of(launch);
        }

        @Override
        public void check() {
            Invariants.require(
                    world.cluster.pods.all().isEmpty() || !world.cloud.running().isEmpty(),
                    "an instance was terminated under a pod");
        }

        private void delete() {
            if (world.machines.get("m").getStatus().phase() == MachinePhase.READY) {
                world.cluster.pods.create(
                        Yaml.read(Pod.class, "metadata: {name: web, namespace: default}\nspec: {nodeName: m}"));
            }
            world.machines.delete("m");
        }
    }
}
