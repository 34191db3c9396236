package dev.slipway.etcd;

import dev.slipway.api.EtcdMember;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.Names;
import dev.slipway.api.Verdict;
import dev.slipway.etcd.plan.Host;
import dev.slipway.kube.MergePatch;
import dev.slipway.kube.OrphanCascade;
import dev.slipway.kube.Owners;
import java.util.List;
import java.util.Optional;

/** Lets go of EtcdMembers that were deleted with the wish to keep their machines. That needs no quorum: nothing stops. */
final class MemberOrphaning {
    private final EtcdSurroundings world;

    MemberOrphaning(EtcdSurroundings world) {
        this.world = world;
    }

    /**
     * @return present while a member that was deleted with {@code --cascade=orphan} exists. The planner would take its
     *     machine out of etcd; once the object is gone, it makes a new one for the machine instead
     */
    Optional<Verdict> advance(Family family) {
        for (EtcdMember member : family.seats()) {
            List<Machine> machines = family.machines().stream()
                    .filter(machine -> Host.seatOf(Names.of(machine)).equals(Names.of(member)))
                    .toList();
            if (!member.isMarkedForDeletion()) {
                machines.forEach(machine -> own(member, machine));
            } else if (Names.isSet(member, Names.ORPHAN)) {
                machines.forEach(machine -> Teardown.dismiss(world, machine, true));
                if (machines.isEmpty()) {
                    release(member);
                }
            } else if (member.hasFinalizer(OrphanCascade.FINALIZER) || isDisowned(machines)) {
                release(member);
                return Optional.of(Verdict.waiting(
                        "Orphaning",
                        "waiting for EtcdMember " + Names.of(member) + " to be gone, so that it can be made again"));
            }
        }
        return Optional.empty();
    }

    /** An adopted Machine has no owner at first, and would later be taken for one that the garbage collector had orphaned. */
    private void own(EtcdMember member, Machine machine) {
        if (!machine.isMarkedForDeletion()
                && machine.getMetadata().getOwnerReferences().isEmpty()) {
            world.machines().patch(machine, new MergePatch().owners(List.of(Owners.controlledBy(member))));
        }
    }

    /** From the API server, since the Machines' cache may be behind the members'. */
    private boolean isDisowned(List<Machine> machines) {
        return machines.stream()
                .filter(machine -> !machine.isMarkedForDeletion())
                .flatMap(machine -> world.machines().live(Key.of(machine)).stream())
                .anyMatch(machine -> machine.getMetadata().getOwnerReferences().isEmpty());
    }

    private void release(EtcdMember member) {
        if (member.hasFinalizer(Names.ETCD_FINALIZER)) {
            world.members().patch(member, new MergePatch().removeFinalizer(member, Names.ETCD_FINALIZER));
        }
    }
}
