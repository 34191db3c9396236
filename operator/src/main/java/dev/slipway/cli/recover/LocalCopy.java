package dev.slipway.cli.recover;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.api.Cluster;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdMember;
import dev.slipway.api.EtcdRestore;
import dev.slipway.api.Host;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.Names;
import dev.slipway.api.NodeClass;
import dev.slipway.cli.CommandException;
import dev.slipway.cli.create.ClientSideApply;
import dev.slipway.cli.manifest.Manifest;
import dev.slipway.cloud.hosts.ClaimRecord;
import dev.slipway.cluster.objects.ObjectSet;
import dev.slipway.cluster.objects.ObjectSource;
import dev.slipway.etcd.backup.ObjectBackups;
import dev.slipway.etcd.backup.ObjectManifest;
import dev.slipway.kube.local.LocalObjects;
import dev.slipway.machine.record.LaunchRecord;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The recovered objects in the state directory, and the edits that make them safe to run the controllers on. */
record LocalCopy(LocalObjects objects, Key cluster) {
    private static final Set<String> ADDABLE = Set.of("Host", "NodeClass", "Secret", "ConfigMap");

    EtcdCluster etcd() {
        return objects.get(EtcdCluster.class, cluster).orElseThrow();
    }

    List<Machine> controlPlane() {
        return objects.list(Machine.class).stream().filter(etcd()::isParentOf).toList();
    }

    NodeClass controlPlaneClass() {
        Key key = cluster.sibling(etcd().getSpec().templateSpec().nodeClassName());
        return objects.get(NodeClass.class, key)
                .orElseThrow(
                        () -> new CommandException("the backup has no NodeClass " + key + "; add it with --filename"));
    }

    Secret secret(Key key) {
        return objects.secret(key).orElseThrow(() -> new CommandException("the backup has no Secret " + key));
    }

    ObjectSet all() {
        return ObjectSet.ofNamespace(ObjectSource.of(objects::list, objects), cluster.namespace());
    }

    /** Returns the objects whose pause had to be lifted. */
    List<String> prepareRestore() {
        // One that was still pending could claim the cluster first, with another snapshot.
        objects.list(EtcdRestore.class).forEach(restore -> objects.remove(restore.getKind(), Key.of(restore)));
        forgetServers();
        List<HasMetadata> own = new ArrayList<>(List.of(etcd()));
        own.add(objects.get(Cluster.class, cluster)
                .orElseThrow(
                        () -> new CommandException("the backup has no Cluster " + cluster + "; name other --objects")));
        own.addAll(objects.list(EtcdMember.class));
        // The cluster's own operator refused such a deletion, but the controllers here would carry it out.
        own.forEach(object ->
                edit(object, tree -> tree.withObjectProperty("metadata").remove("deletionTimestamp")));

        own.addAll(controlPlane());
        own.forEach(this::forgetConditions);
        forgetConditions(controlPlaneClass());
        own.forEach(object -> edit(object, tree -> {
            // The etcd controller would adopt an old instance into the restored cluster.
            ObjectNode annotations =
                    tree.withObject("/metadata/annotations").remove(List.of(Names.PAUSED, Names.ADOPT));
            if (object instanceof Machine machine && isLaunching(machine)) {
                annotations.remove(Names.LAUNCH);
            }
        }));
        return own.stream()
                .filter(object -> Names.isSet(object, Names.PAUSED))
                .map(ObjectSet::describe)
                .toList();
    }

    /** Only the servers know what was claimed since, and a Host with no status holds up the listing until it is read. */
    void forgetServers() {
        objects.list(Host.class).forEach(host -> edit(host, tree -> tree.remove("status")));
    }

    /** Then Ready can come only from an operator that has checked. */
    void forgetConditions() {
        Stream.concat(objects.list(Cluster.class).stream(), Stream.of(etcd())).forEach(this::forgetConditions);
    }

    private void forgetConditions(HasMetadata object) {
        edit(object, tree -> tree.withObjectProperty("status").remove("conditions"));
    }

    /** The launch belongs to the lost operator. Without its record, the Machine finds its instance by the tags. */
    private static boolean isLaunching(Machine machine) {
        return LaunchRecord.readable(machine)
                .filter(launch -> launch.instance() == null || launch.hasOpenHandoff())
                .isPresent();
    }

    void giveUp(List<String> hosts) {
        for (String name : hosts) {
            Host host = objects.get(Host.class, cluster.sibling(name))
                    .orElseThrow(() -> new InvalidInputException("--give-up", "the backup has no Host " + name));
            ClaimRecord.holding(host)
                    .ifPresent(claim -> edit(
                            host,
                            tree -> tree.withObject("/metadata/annotations").put(Names.GIVE_UP, claim.id())));
        }
    }

    void apply(List<Manifest> manifests) {
        for (Manifest manifest : manifests) {
            if (!ADDABLE.contains(manifest.kind())
                    || !manifest.key().namespace().equals(cluster.namespace())) {
                throw new InvalidInputException(
                        "--filename",
                        "takes only Hosts, NodeClasses, Secrets and ConfigMaps of the namespace " + cluster.namespace()
                                + "; apply " + manifest + " once the cluster is back");
            }
            ObjectNode wanted = manifest.json().deepCopy();
            wanted.withObjectProperty("metadata").put("namespace", cluster.namespace());
            ClientSideApply.merge(objects.get(manifest.kind(), manifest.key()).orElse(null), wanted)
                    .ifPresent(objects::put);
        }
    }

    /** The operator backs up no objects that are older than its bucket's newest, and these are to succeed those. */
    void supersede(ObjectManifest newest) {
        annotate(etcd(), ObjectBackups.BACKED_UP_AT, newest.takenAt().toString());
    }

    /** Only for objects that no controller is acting on. */
    void annotate(HasMetadata object, String name, String value) {
        edit(object, tree -> tree.withObject("/metadata/annotations").put(name, value));
    }

    private void edit(HasMetadata object, Consumer<ObjectNode> change) {
        ObjectNode tree = objects.get(object.getKind(), Key.of(object)).orElseThrow();
        change.accept(tree);
        objects.put(tree);
    }
}
