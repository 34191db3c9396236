package dev.slipway.cli.recover;

import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdMember;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSet;
import dev.slipway.api.Names;
import dev.slipway.api.NodeClass;
import dev.slipway.cloud.ConnectionConfig;
import dev.slipway.cloud.Instance;
import dev.slipway.cloud.connection.Clouds;
import dev.slipway.cluster.objects.ObjectSet;
import dev.slipway.kube.local.LocalObjects;
import dev.slipway.machine.record.LaunchRecord;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Asks the clouds which instances exist, because the objects of a backup may be older than some. */
record CloudInstances(Clouds clouds, LocalObjects objects, String namespace) {
    private record Account(ConnectionConfig connection, String id) {}

    /** @throws CloudException if an account cannot be listed, or the credentials are another account's */
    List<Instance> of(EtcdCluster etcd) {
        Stream<String> classes = Stream.concat(
                Stream.of(etcd.getSpec().templateSpec().nodeClassName()),
                objects.list(EtcdMember.class).stream()
                        .flatMap(member -> Stream.ofNullable(member.getSpec().nodeClassName())));
        return childrenOf(etcd.asParent(), classes);
    }

    List<Instance> of(MachineSet set) {
        return childrenOf(
                ObjectSet.describe(set),
                Stream.of(set.getSpec().template().spec().nodeClassName()));
    }

    private List<Instance> childrenOf(String parent, Stream<String> classes) {
        Stream<Account> ofMachines = objects.list(Machine.class).stream()
                .filter(machine -> parent.equals(Names.annotation(machine, Names.PARENT)))
                .flatMap(machine -> accountOf(machine).stream());
        Map<String, Instance> found = new TreeMap<>();
        Stream.concat(ofMachines, classes.flatMap(name -> nodeClass(name).flatMap(this::accountOf).stream()))
                .distinct()
                .flatMap(account ->
                        clouds
                                .connectionFor(account.connection())
                                .api(account.id())
                                .list(clouds.installation())
                                .stream())
                .filter(instance -> instance.identity() != null
                        && instance.identity().machine().namespace().equals(namespace)
                        && parent.equals(instance.identity().parent())
                        && !instance.state().isEnding())
                .forEach(instance -> found.put(instance.providerId(), instance));
        return List.copyOf(found.values());
    }

    private Optional<Account> accountOf(Machine machine) {
        return LaunchRecord.readable(machine)
                .map(launch -> new Account(
                        clouds.withCurrentCredentials(
                                launch.connection(),
                                launch.account(),
                                nodeClass(machine.getSpec().nodeClassName())),
                        launch.account()));
    }

    private Optional<Account> accountOf(NodeClass nodeClass) {
        return Optional.ofNullable(nodeClass.getStatus().resolved())
                .flatMap(resolved -> clouds.connectionConfig(namespace, nodeClass.getSpec())
                        .map(connection -> new Account(connection, resolved.account())));
    }

    private Optional<NodeClass> nodeClass(String name) {
        return objects.get(NodeClass.class, new Key(namespace, name));
    }
}
