package dev.slipway.etcd;

import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdMember;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.Names;
import dev.slipway.api.Verdict;
import dev.slipway.etcd.plan.Host;
import dev.slipway.etcd.plan.Ledger;
import dev.slipway.etcd.plan.Rest;
import dev.slipway.kube.MergePatch;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.discovery.v1.EndpointSlice;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** The end of a whole cluster: the one case in which instances go without a quorum's word. */
final class Teardown {
    private final EtcdSurroundings world;
    private final InUseFinalizers inUse;

    Teardown(EtcdSurroundings world, InUseFinalizers inUse) {
        this.world = world;
        this.inUse = inUse;
    }

    /** A cluster that never served has nothing to protect. */
    static boolean isProtected(Family family) {
        try {
            return family.spec().protectsFromDeletion()
                    && Ledger.of(family.cluster())
                            .map(Ledger::mayHoldData)
                            .orElse(!family.everyMachine().isEmpty());
        } catch (InvalidInputException e) {
            return true;
        }
    }

    static boolean isDue(Family family) {
        return family.cluster().isMarkedForDeletion()
                && (Names.isSet(family.cluster(), Names.ORPHAN) || !isProtected(family));
    }

    static Verdict refusal() {
        return Verdict.stalled(
                "DeletionProtected",
                "the cluster is deleted but protected, so its members keep running and are not repaired. To destroy it and its data, set spec.deletionProtection to false;"
                        + " to let go of the instances and adopt them again, set the annotation " + Names.ORPHAN);
    }

    /** @return what is awaited; empty after a write to the cluster itself */
    Optional<Rest> advance(Family family, ClusterMemory memory) {
        EtcdCluster cluster = family.cluster();
        // A stale cache could miss that it was protected again, orphaned, or made anew under the same name.
        world.clusters().requireCurrent(cluster);
        boolean orphaning = Names.isSet(cluster, Names.ORPHAN);
        family.everyMachine().forEach(machine -> dismiss(machine, orphaning));
        if (!family.everyMachine().isEmpty()) {
            String names = family.everyMachine().stream().map(Names::of).collect(Collectors.joining(", "));
            return Optional.of(Rest.waiting("Deleting", "waiting for the Machines to be gone: " + names, Rest.SETTLED));
        }
        Census census = Census.take(world, family);
        Verdict gap = census.gap();
        if (!orphaning && !ownKeys(cluster).isEmpty() && gap != null && gap.state() == Verdict.State.RECONCILING) {
            return Optional.of(new Rest(gap, Rest.SOON));
        }
        if (inUse.keep(family, false, memory)) {
            return Optional.empty();
        }
        for (EtcdMember seat : family.seats()) {
            if (cluster.isParentOf(seat) && !seat.isMarkedForDeletion()) {
                world.members().delete(seat);
            }
        }
        // Instances that stay, orphaned now or earlier, can be adopted only with the same CA.

        if (!orphaning && census.unclaimed().isEmpty()) {
            deleteOwn(cluster, EndpointSlice.class, cluster.service());
            deleteOwn(cluster, Service.class, cluster.service());
            deleteOwn(cluster, Secret.class, cluster.clientSecret());
            ownKeys(cluster).forEach(key -> deleteOwn(cluster, Secret.class, key));
        }
        world.clusters().patch(cluster, new MergePatch().removeFinalizer(cluster, Names.ETCD_FINALIZER));
        return Optional.empty();
    }

    /** Lets go of the Machines of seats that were deleted with the orphan annotation. It needs no quorum: nothing stops. */
    void orphanSeats(Family family) {
        for (EtcdMember seat : family.seats()) {
            if (seat.isMarkedForDeletion()
                    && Names.isSet(seat, Names.ORPHAN)
                    && seat.hasFinalizer(Names.ETCD_FINALIZER)) {
                List<Machine> machines = family.machines().stream()
                        .filter(machine -> Host.seatOf(Names.of(machine)).equals(Names.of(seat)))
                        .toList();
                machines.forEach(machine -> dismiss(machine, true));
                if (machines.isEmpty()) {
                    world.members().patch(seat, new MergePatch().removeFinalizer(seat, Names.ETCD_FINALIZER));
                }
            }
        }
    }

    private void dismiss(Machine machine, boolean orphaning) {
        if (orphaning && !Names.isSet(machine, Names.ORPHAN)) {
            world.machines().patch(machine, new MergePatch().annotation(Names.ORPHAN, "true"));
        } else if (!orphaning && Names.annotation(machine, Names.ETCD_HOOK) != null) {
            world.machines().patch(machine, new MergePatch().annotation(Names.ETCD_HOOK, null));
        }
        if (!machine.isMarkedForDeletion()) {
            world.machines().delete(machine);
        }
    }

    /** Those that this cluster never used may have been put back for a restore. */
    private static List<Key> ownKeys(EtcdCluster cluster) {
        try {
            return Ledger.of(cluster).map(Ledger::authority).isPresent() ? Keyring.own(cluster) : List.of();
        } catch (InvalidInputException e) {
            return List.of();
        }
    }

    private void deleteOwn(EtcdCluster cluster, Class<? extends HasMetadata> type, Key key) {
        world.objects()
                .get(type, key)
                .filter(found -> cluster.isParentOf(found))
                .ifPresent(world.objects()::delete);
    }
}
