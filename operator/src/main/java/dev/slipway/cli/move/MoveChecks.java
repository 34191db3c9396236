package dev.slipway.cli.move;

import dev.slipway.api.Cluster;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdRestore;
import dev.slipway.api.EtcdRestoreStatus;
import dev.slipway.api.HandoffStatus;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSet;
import dev.slipway.api.MachineSpec;
import dev.slipway.api.Names;
import dev.slipway.cluster.objects.ObjectSet;
import dev.slipway.kube.hold.Hold;
import dev.slipway.machine.record.LaunchRecord;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The reasons to refuse a move, each with its cure. */
final class MoveChecks {
    private static final int NAMED_AT_MOST = 5;

    private MoveChecks() {}

    static List<String> ofOperators(Side source, Side destination) {
        if (source.lease().isPresent() && source.uid().equals(destination.uid())) {
            return List.of("the source and the destination are the same cluster; give --to-kubeconfig the other one");
        }
        Optional<String> from = source.installation();
        Optional<String> to = destination.installation();
        List<String> problems = new ArrayList<>();
        if (from.isEmpty()) {
            problems.add("no operator of the source has announced itself there, so it cannot be stopped; upgrade the"
                    + " operator to this release, and see that it runs and has the namespace in --namespaces");
        }
        if (to.isEmpty()) {
            problems.add("no operator of the destination watches it; install this release there, with "
                    + from.map(name -> "--installation " + name + " and ").orElse("")
                    + "the namespace in --namespaces");
        }
        if (from.isPresent() && to.isPresent() && !from.equals(to)) {
            problems.add("the instances are tagged for the installation " + from.get()
                    + ", but the destination's operator is " + to.get() + "; run it with --installation " + from.get());
        }
        return problems;
    }

    static List<String> ofHolds(Side source, Side destination) {
        List<String> problems = new ArrayList<>();
        source.hold()
                .filter(hold -> !destination.isPeerOf(hold, Hold.MOVING_OUT))
                .ifPresent(hold -> problems.add("it is held in the source: " + hold.message()));
        destination
                .hold()
                .filter(hold -> !hold.isFor(Hold.MOVED_AWAY) && !source.isPeerOf(hold, Hold.MOVING_IN))
                .ifPresent(hold -> problems.add("it is held in the destination: " + hold.message()));
        return problems;
    }

    static List<String> ofObjects(ObjectSet set) {
        List<Machine> machines = set.all(Machine.class);
        return Stream.of(
                        name(
                                Stream.concat(
                                        set.all(MachineSet.class).stream()
                                                .filter(pool -> joinsSource(pool.getSpec()
                                                        .template()
                                                        .spec())),
                                        machines.stream().filter(machine -> joinsSource(machine.getSpec()))),
                                "workers with no clusterName join whichever cluster holds their objects, so these"
                                        + " cannot move: %s; replace them with workers that name a Cluster"),
                        name(
                                machines.stream().filter(MoveChecks::awaitsHandoff),
                                "these machines were told to fetch their handoff from the source, and have not yet:"
                                        + " %s; wait until they have booted, or delete them"),
                        name(
                                Stream.concat(set.all(Cluster.class).stream(), set.all(EtcdCluster.class).stream())
                                        .filter(HasMetadata::isMarkedForDeletion),
                                "these are being deleted: %s; wait until they are gone, or see their status for what"
                                        + " holds them"),
                        name(
                                set.all(EtcdRestore.class).stream()
                                        .filter(restore ->
                                                restore.getStatus().phase() != EtcdRestoreStatus.Phase.COMPLETED),
                                "these restores have not completed: %s; wait for them, or delete those that have not"
                                        + " begun"))
                .flatMap(List::stream)
                .toList();
    }

    static List<String> ofConflicts(ObjectSet set, Arrivals arrivals) {
        ObjectSet namesakes = arrivals.namesakes(set);
        ObjectSet different = arrivals.destination().transfer().conflicts(namesakes.filter(Arrivals::mayBeShared));
        return Stream.concat(
                        name(
                                namesakes.objects().stream().filter(object -> !Arrivals.mayBeShared(object)),
                                "the destination has objects of these names: %s; if they are copies, stop GitOps from"
                                        + " applying them until after the move, annotate them there with "
                                        + Names.ORPHAN + ", and delete them")
                                .stream(),
                        name(
                                different.objects().stream(),
                                "the destination has these with other content: %s; make them equal, or delete them there")
                                .stream())
                .toList();
    }

    private static boolean joinsSource(MachineSpec spec) {
        return spec.hasNode() && spec.clusterName() == null;
    }

    private static boolean awaitsHandoff(Machine machine) {
        return !machine.isMarkedForDeletion()
                && LaunchRecord.readable(machine)
                        .filter(launch -> launch.failure() == null && !launch.isRefused())
                        .map(LaunchRecord::handoff)
                        .filter(handoff -> handoff.state() != HandoffStatus.State.RECEIVED)
                        .isPresent();
    }

    private static List<String> name(Stream<? extends HasMetadata> objects, String text) {
        List<String> names = objects.map(ObjectSet::describe).toList();
        return names.isEmpty()
                ? List.of()
                : List.of(text.formatted(names.stream().limit(NAMED_AT_MOST).collect(Collectors.joining(", "))
                        + (names.size() > NAMED_AT_MOST ? " and " + (names.size() - NAMED_AT_MOST) + " more" : "")));
    }
}
