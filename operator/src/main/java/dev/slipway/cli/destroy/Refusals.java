package dev.slipway.cli.destroy;

import dev.slipway.api.Cluster;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.Host;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSet;
import dev.slipway.api.MachineSpec;
import dev.slipway.api.Names;
import dev.slipway.api.NodeClass;
import dev.slipway.cli.CommandException;
import dev.slipway.cluster.objects.ObjectSet;
import dev.slipway.machine.record.LaunchRecord;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Says why a cluster must not be destroyed as it is. Each answer names its cure. */
final class Refusals {
    private Refusals() {}

    /** @param cure turns an object into the way to turn its protection off */
    static Stream<String> protections(Cluster cluster, ObjectSet objects, Function<HasMetadata, String> cure) {
        return Stream.<HasMetadata>concat(
                        Stream.of(cluster).filter(found -> found.getSpec().deletionProtectionOrDefault()),
                        Footprint.pools(Key.of(cluster), objects).stream()
                                .filter(set -> set.getSpec().deletionProtectionOrDefault()))
                .map(object -> nameOf(object) + " has spec.deletionProtection; " + cure.apply(object));
    }

    /** Both annotations ask that instances be left alone. */
    static Stream<String> annotations(Key cluster, ObjectSet objects) {
        return objects.objects().stream()
                .filter(object -> !ObjectSet.is(Host.class, object) && !ObjectSet.is(NodeClass.class, object))
                .flatMap(object -> Stream.of(Names.PAUSED, Names.ORPHAN)
                        .filter(annotation -> Names.isSet(object, annotation))
                        .map(annotation -> nameOf(object) + " has the annotation " + annotation + "; remove it"
                                + (annotation.equals(Names.ORPHAN)
                                                && !Key.of(object).equals(cluster)
                                        ? ", or delete the object first to keep its instances"
                                        : "")));
    }

    /** Finds what the cluster manages besides itself, which would be left running with nobody to look after it. */
    static Stream<String> dependents(Cluster cluster, ObjectSet objects, String cure) {
        Key key = Key.of(cluster);
        Set<Key> clusters = objects.all(Cluster.class).stream().map(Key::of).collect(Collectors.toSet());
        Stream<? extends HasMetadata> managed = Stream.of(
                        objects.all(Cluster.class).stream()
                                .filter(other -> !Key.of(other).equals(key)),
                        objects.all(EtcdCluster.class).stream()
                                .filter(etcd -> Names.annotation(etcd, Names.PARENT) == null
                                        || !clusters.contains(Key.of(etcd))),
                        objects.all(MachineSet.class).stream()
                                .filter(set -> isStray(
                                        clusters,
                                        key,
                                        set,
                                        set.getSpec().template().spec())),
                        objects.all(Machine.class).stream()
                                .filter(machine -> Names.annotation(machine, Names.PARENT) == null
                                        && isStray(clusters, key, machine, machine.getSpec())))
                .flatMap(Function.identity());
        return managed.map(object -> "it manages " + nameOf(object) + ", which is not part of it; " + cure);
    }

    /** Another installation's instances have other tags, and perhaps other credentials. */
    static Stream<String> otherInstallations(String installation, Key cluster, ObjectSet objects) {
        return Footprint.machines(cluster, objects).stream()
                .flatMap(machine -> LaunchRecord.readable(machine).stream())
                .map(LaunchRecord::identity)
                .filter(identity -> !identity.installation().equals(installation))
                .map(identity ->
                        "the namespace " + identity.machine().namespace() + " has Machines of the installation "
                                + identity.installation() + ", not " + installation + "; delete them first")
                .distinct();
    }

    /** @throws CommandException if there is any refusal */
    static void requireNone(Key cluster, Stream<Stream<String>> refusals) {
        String all = refusals.flatMap(Function.identity())
                .map(refusal -> "\n  " + refusal)
                .collect(Collectors.joining());
        if (!all.isEmpty()) {
            throw new CommandException("Cluster " + cluster + " was not destroyed, and nothing was changed:" + all);
        }
    }

    /** The members of another Cluster are left out, because that Cluster is named itself. */
    private static boolean isStray(Set<Key> clusters, Key cluster, HasMetadata object, MachineSpec spec) {
        return !Footprint.joins(cluster, object, spec)
                && (spec.clusterName() == null
                        || !clusters.contains(Key.of(object).sibling(spec.clusterName())));
    }

    private static String nameOf(HasMetadata object) {
        return object.getKind() + " " + Key.of(object);
    }
}
