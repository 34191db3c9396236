package dev.slipway.etcd;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdMember;
import dev.slipway.api.Machine;
import dev.slipway.api.Names;
import dev.slipway.etcd.plan.Host;
import dev.slipway.etcd.plan.Step;
import dev.slipway.handoff.Supplies;
import dev.slipway.kube.Json;
import dev.slipway.kube.MergePatch;
import dev.slipway.kube.StaleException;
import dev.slipway.kube.Store;
import dev.slipway.nodeclass.Revision;
import dev.slipway.nodeclass.Revisions;
import dev.slipway.pki.Digests;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Takes one step. */
final class ClusterActor {
    private final EtcdSurroundings world;

    ClusterActor(EtcdSurroundings world) {
        this.world = world;
    }

    void take(Step step, Observation seen, ClusterMemory memory) {
        Family family = seen.family();
        EtcdCluster cluster = family.cluster();
        if (step instanceof Step.Write write) {
            if (write.ledger().origin() != seen.situation().ledger().origin()) {
                requireNoneRetired(family);
            }
            world.clusters().patch(cluster, write.ledger().writeTo(new MergePatch()));
            Optional.ofNullable(write.news()).ifPresent(news -> announce(cluster, news));
            return;
        }
        // The other steps carry no lock on the cluster, and a cache can miss a rival's ledger, a pause or a deletion.
        world.clusters().requireCurrent(cluster);
        if (step instanceof Step.Launch || step instanceof Step.DeleteMachine) {
            Set<String> seats = family.seats().stream().map(Names::of).collect(Collectors.toSet());
            requireCurrent(world.machines(), family, family.everyMachine(), name -> seats.contains(Host.seatOf(name)));
        } else if (step instanceof Step.CreateSeat || step instanceof Step.DeleteSeat) {
            requireCurrent(world.members(), family, family.seats(), name -> true);
        }
        if (step instanceof Step.Call call) {
            memory.connections.send(call);
        } else if (step instanceof Step.CreateSeat create) {
            world.members().create(Children.seat(cluster, create.seat()));
        } else if (step instanceof Step.DeleteSeat delete) {
            world.members().delete(family.seat(delete.seat()));
        } else if (step instanceof Step.ReleaseSeat release) {
            EtcdMember seat = family.seat(release.seat());
            world.members().patch(seat, new MergePatch().removeFinalizer(seat, Names.ETCD_FINALIZER));
        } else if (step instanceof Step.Launch launch) {
            launch(launch, seen);
        } else if (step instanceof Step.Hold hold) {
            world.machines()
                    .patch(
                            family.machine(hold.machine()),
                            new MergePatch().annotation(Names.ETCD_HOOK, cluster.asParent()));
        } else if (step instanceof Step.DeleteMachine delete) {
            world.machines().delete(family.machine(delete.machine()));
            world.events()
                    .normal(cluster, "DeletingMachine", "deleting Machine " + delete.machine() + ": " + delete.why());
        } else if (step instanceof Step.Release release) {
            world.machines()
                    .patch(family.machine(release.machine()), new MergePatch().annotation(Names.ETCD_HOOK, null));
        } else {
            Step.Supply supply = (Step.Supply) step;
            Machine machine = family.machine(supply.machine());
            world.supplies()
                    .supply(
                            machine,
                            MemberFiles.of(
                                    seen, supply, Supplies.requestOf(machine).orElseThrow()));
        }
    }

    /** Deletes the stored revisions that this process has seen fall out of use. Any other goes with the cluster. */
    void pruneRevisions(Observation seen, ClusterMemory memory) {
        Family family = seen.family();
        Set<String> inUse = new HashSet<>();
        family.everyMachine().stream()
                .map(machine -> Names.annotation(machine, Names.REVISION))
                .filter(Objects::nonNull)
                .forEach(inUse::add);
        seen.blueprints().values().stream()
                .map(blueprint -> blueprint.revision().id())
                .filter(memory.revisions::contains)
                .forEach(inUse::add);
        for (String id : memory.revisions) {
            if (!inUse.contains(id)) {
                world.revisions().delete(family.key().sibling(Revisions.secretName(family.cluster(), id)));
            }
        }
        memory.revisions.retainAll(inUse);
        memory.revisions.addAll(inUse);
    }

    private void launch(Step.Launch step, Observation seen) {
        EtcdCluster cluster = seen.family().cluster();
        Revision revision = store(
                cluster, requireNonNull(seen.blueprints().get(step.seat())).revision());
        String name = step.seat() + "-" + Digests.base36(world.entropy().bytes(8), 5);
        world.machines().create(Children.machine(seen, step, name, revision.id()));
        world.events().normal(cluster, "CreatedMachine", "created Machine " + name + " in " + step.zone());
    }

    /**
     * An earlier release may have stored this ID with its own units and scripts. New machines then get another second
     * half of the ID, which replaces no running one.
     */
    private Revision store(EtcdCluster cluster, Revision wanted) {
        if (world.revisions().store(cluster, wanted).revision().additions().equals(wanted.additions())) {
            return wanted;
        }
        byte[] digest = Digests.sha256((wanted.id() + Json.write(wanted.additions())).getBytes(UTF_8));
        String id = Revision.inputsOf(wanted.id()) + "-" + Digests.base36(digest, 8);
        return world.revisions()
                .store(cluster, Json.edit(wanted, Revision.class, tree -> tree.put("id", id)))
                .revision();
    }

    /** Counting from a cache that has not caught up would make or delete one too many. */
    private static <T extends HasMetadata> void requireCurrent(
            Store<T> store, Family family, List<T> seen, Predicate<String> named) {
        Function<List<T>, Map<String, Boolean>> deleted = objects -> objects.stream()
                .filter(object ->
                        named.test(Names.of(object)) && family.cluster().isParentOf(object))
                .collect(Collectors.toMap(Names::of, HasMetadata::isMarkedForDeletion));
        if (!deleted.apply(store.live(family.key().namespace(), named)).equals(deleted.apply(seen))) {
            throw new StaleException("the children of EtcdCluster " + family.key() + " have changed");
        }
    }

    /** A cache that has a restore's new ledger, but not yet its marks on the old Machines, would end that restore for good. */
    private void requireNoneRetired(Family family) {
        Set<String> names = family.machines().stream().map(Names::of).collect(Collectors.toSet());
        long current = world.machines().live(family.key().namespace(), names::contains).stream()
                .filter(machine -> Names.annotation(machine, Names.RETIRED) == null)
                .count();
        if (current != names.size()) {
            throw new StaleException("the Machines of EtcdCluster " + family.key() + " have changed");
        }
    }

    private void announce(EtcdCluster cluster, Step.News news) {
        if (news.warns()) {
            world.events().warning(cluster, news.reason(), news.message());
        } else {
            world.events().normal(cluster, news.reason(), news.message());
        }
    }
}
