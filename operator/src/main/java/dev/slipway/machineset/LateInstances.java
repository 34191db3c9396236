package dev.slipway.machineset;

import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSet;
import dev.slipway.api.Names;
import dev.slipway.cloud.Instance;
import dev.slipway.machineset.plan.SetState;
import dev.slipway.machineset.revision.NodeCa;
import dev.slipway.nodeclass.ChangedDefaults;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Makes Machines for the instances that a pool launched just after its objects were backed up. */
public final class LateInstances {
    private LateInstances() {}

    /**
     * Tags name no revision, so the Machine gets the one that the pool was launching, and is not replaced as one that is
     * adopted by annotation would be.
     *
     * @param others the pool's Machines in the backup
     */
    public static Machine machineFor(MachineSet set, Instance instance, List<Machine> others) {
        Machine machine = MachineFactory.adopting(set, instance);
        Optional<Machine> newest = others.stream()
                .filter(other -> PoolMachineNames.setOf(Key.of(other)).isPresent())
                .filter(other -> !PoolMachines.revisionOf(other).isEmpty())
                .max(Comparator.comparingInt(other -> PoolMachineNames.indexOf(Names.of(other))));
        Map<String, String> annotations = machine.getMetadata().getAnnotations();
        newest.map(PoolMachines::revisionOf)
                .or(() -> Optional.ofNullable(SetState.of(set).good()))
                .ifPresent(revision -> {
                    annotations.put(Names.REVISION, revision);
                    machine.getMetadata().getLabels().put(Names.REVISION, revision);
                });
        for (String name : List.of(ChangedDefaults.ANNOTATION, NodeCa.ANNOTATION)) {
            newest.map(other -> Names.annotation(other, name)).ifPresent(value -> annotations.put(name, value));
        }
        return machine;
    }
}
