package dev.slipway.cli.destroy;

import static java.util.Objects.requireNonNull;

import dev.slipway.api.Cluster;
import dev.slipway.api.CredentialsSpec;
import dev.slipway.api.EtcdMember;
import dev.slipway.api.Host;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSpec;
import dev.slipway.api.Names;
import dev.slipway.api.NodeClass;
import dev.slipway.cloud.Instance;
import dev.slipway.cloud.hosts.ClaimRecord;
import dev.slipway.cluster.objects.ObjectSet;
import dev.slipway.kube.Json;
import dev.slipway.machine.MachineContext;
import dev.slipway.machine.record.LaunchRecord;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.Secret;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The objects that it takes to end a cluster's instances: Machines, the classes in use, Hosts, and their credentials. The
 * cluster's own keys are not among them. Nor is any revision, so no launch can be sent, not even a recorded one.
 */
final class Remains {
    /** No NodeClass can have this name. */
    private static final String NO_CLASS = "-";

    private Remains() {}

    static List<HasMetadata> of(Cluster cluster, ObjectSet objects, Function<Key, Optional<Secret>> secrets) {
        Set<Key> used = classesOf(cluster, objects);
        List<NodeClass> classes = objects.all(NodeClass.class).stream()
                .filter(nodeClass -> used.contains(Key.of(nodeClass)))
                .toList();
        return of(Footprint.machines(Key.of(cluster), objects), classes, objects.all(Host.class), secrets);
    }

    static List<HasMetadata> of(
            List<Machine> machines,
            List<NodeClass> classes,
            List<Host> hosts,
            Function<Key, Optional<Secret>> secrets) {
        List<HasMetadata> remains = new ArrayList<>(classes);
        remains.addAll(hosts);
        machines.forEach(machine -> LaunchRecord.readable(machine)
                .ifPresent(
                        launch -> remains.add(deleted(launch, machine.getSpec().nodeClassName()))));
        List<Secret> credentials = remains.stream()
                .flatMap(object -> secretOf(object).stream())
                .distinct()
                .flatMap(name -> secrets.apply(name).stream())
                .toList();
        remains.addAll(credentials);
        return remains;
    }

    static Set<Key> classesOf(Cluster cluster, ObjectSet objects) {
        Key key = Key.of(cluster);
        Set<Key> used = new LinkedHashSet<>();
        used.add(key.sibling(
                cluster.getSpec().controlPlaneOrThrow().template().spec().nodeClassName()));
        objects.all(EtcdMember.class).stream()
                .filter(member -> key.equals(member.clusterKey()))
                .flatMap(member -> Stream.ofNullable(member.getSpec().nodeClassName()))
                .forEach(name -> used.add(key.sibling(name)));
        Footprint.pools(key, objects)
                .forEach(set -> used.add(
                        Key.of(set).sibling(set.getSpec().template().spec().nodeClassName())));
        Footprint.machines(key, objects).forEach(machine -> used.add(MachineContext.classOf(machine)));
        return used;
    }

    /** Makes the Machine for an instance that has none. */
    static Machine adopting(Footprint.Account account, Instance instance) {
        LaunchRecord launch = LaunchRecord.of(
                requireNonNull(instance.identity()),
                account.connection(),
                requireNonNull(account.id()),
                instance.placement(),
                Map.of(),
                null);
        return deleted(launch.bound(instance, instance.nodeName(), instance.launchedAt()), NO_CLASS);
    }

    /** It has no hook, owner or cluster, since nothing that could remove a hook or finish a drain will be left. */
    private static Machine deleted(LaunchRecord launch, String nodeClass) {
        Key key = launch.identity().machine();
        Machine machine = new Machine();
        machine.setMetadata(new ObjectMetaBuilder()
                .withNamespace(key.namespace())
                .withName(key.name())
                .addToAnnotations(Names.LAUNCH, Json.write(launch))
                .withFinalizers(Names.MACHINE_FINALIZER)
                .withDeletionTimestamp(
                        Instant.now().truncatedTo(ChronoUnit.SECONDS).toString())
                .build());
        machine.setSpec(Json.read(Json.write(Map.of("nodeClassName", nodeClass)), MachineSpec.class)
                .orElseThrow());
        return machine;
    }

    private static Optional<Key> secretOf(HasMetadata object) {
        if (object instanceof Machine machine) {
            return LaunchRecord.readable(machine)
                    .flatMap(launch -> launch.connection().secret());
        }
        Optional<String> name = object instanceof Host host
                ? ClaimRecord.holding(host).map(ClaimRecord::secretName)
                : Optional.ofNullable(((NodeClass) object).getSpec().credentials())
                        .map(CredentialsSpec::secretName);
        return name.map(Key.of(object)::sibling);
    }
}
