package dev.slipway.cli.create;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.api.BackupStatus;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSpec;
import dev.slipway.api.Names;
import dev.slipway.api.NodeClass;
import dev.slipway.cli.create.Waits.Observation;
import dev.slipway.cli.install.OperatorInstaller;
import dev.slipway.cli.install.OperatorManifests;
import dev.slipway.cli.move.Holds;
import dev.slipway.cli.move.ObjectTransfer;
import dev.slipway.cluster.objects.ObjectSet;
import dev.slipway.kube.hold.Hold;
import dev.slipway.machine.record.LaunchRecord;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Installs the operator that is to manage a cluster from inside, and waits for its work. */
record ClusterOperator(KubernetesClient client, Key cluster, Waits waits) {
    /** What is said of a container that will not run without help. */
    private static final Pattern POD_FAILS =
            Pattern.compile("ErrImage|BackOff|InvalidImageName|Container\\w*Error|it exited");

    private static final PatchContext MERGE = PatchContext.of(PatchType.JSON_MERGE);

    void prepare(OperatorManifests manifests, List<ObjectNode> first) {
        OperatorInstaller installer = new OperatorInstaller(client);
        waits.retry("the CRDs to be accepted", () -> installer.prepare(manifests));
        waits.retry("the operator's Secrets to be accepted", () -> new ObjectApplier(client).apply(first));
        waits.until("the CRDs to be served", () -> Observation.waitingFor(installer.whyCrdsAreNotServed()));
    }

    /** A status that is there already is from another operator, or from other settings. */
    void giveClassesToCheck(ObjectSet classes) {
        waits.retry("the NodeClasses to be copied", () -> {
            new ObjectTransfer(client).copy(classes);
            for (NodeClass nodeClass : classes.all(NodeClass.class)) {
                object(NodeClass.class, Names.of(nodeClass))
                        .subresource("status")
                        .patch(
                                MERGE,
                                "{\"status\": {\"observedGeneration\": -1, \"conditions\": null, \"resolved\": null}}");
            }
        });
    }

    void install(OperatorManifests manifests) {
        waits.retry("the operator to be accepted", () -> new OperatorInstaller(client).install(manifests));
    }

    /** One pod is enough for this, so the handover need not wait for the last machine to pull the image. */
    void awaitUsable(Hold hold, List<NodeClass> classes, List<Machine> machines) {
        Holds holds = new Holds(client, cluster.namespace());
        waits.until(
                "the operator to start",
                () -> holds.isAcknowledged(hold)
                        ? Observation.DONE
                        : pods(machines)
                                .orElse(Observation.waitingFor(
                                        Optional.of("waiting for one of the operator's pods to lead"))));
        waits.until("the operator in the cluster to reach the cloud with its own credentials", () -> {
            List<NodeClass> checked = classes.stream()
                    .map(nodeClass ->
                            object(NodeClass.class, Names.of(nodeClass)).require())
                    .filter(nodeClass -> !Names.isSet(nodeClass, Names.PAUSED))
                    .toList();
            Observation seen = Observation.of(checked, checked);
            // Until the pods have been replaced, a stall may be from the image or the environment that was corrected.
            return seen.isStalled() ? pods(machines).orElse(seen) : seen;
        });
    }

    List<String> awaitWorkers() {
        Workers workers = new Workers(client, cluster, waits.clock());
        waits.until("the cluster and its workers", workers::observe);
        waits.until(
                "the operator to run on every control-plane machine",
                () -> pods(client.resources(Machine.class)
                                .inNamespace(cluster.namespace())
                                .list()
                                .getItems())
                        .orElse(Observation.DONE));
        List<String> leftToDo = new ArrayList<>();
        waits.retry("the API server", () -> leftToDo.addAll(workers.leftToDo()));
        return leftToDo;
    }

    void backUp() {
        String request = UUID.randomUUID().toString();
        Resource<EtcdCluster> etcd = object(EtcdCluster.class, cluster.name());
        waits.until("a backup", () -> {
            EtcdCluster seen = etcd.require();
            BackupStatus backup = seen.getStatus().backup();
            if (seen.getSpec().backup() == null || (backup != null && request.equals(backup.lastRequest()))) {
                return Observation.DONE;
            }
            if (!request.equals(Names.annotation(seen, Names.BACKUP_REQUEST))) {
                etcd.patch(
                        MERGE,
                        "{\"metadata\": {\"annotations\": {\"%s\": \"%s\"}}}".formatted(Names.BACKUP_REQUEST, request));
            }
            return backup != null && backup.failureMessage() != null
                    ? new Observation(List.of(), Observation.stalled(backup.failureMessage()))
                    : Observation.waitingFor(Optional.of("waiting for a backup of the finished cluster"));
        });
    }

    /** Returns empty if each of the Cluster's control-plane machines has a ready pod. */
    private Optional<Observation> pods(List<Machine> machines) {
        List<String> nodes = machines.stream()
                .filter(machine -> machine.getSpec().roleOrDefault() == MachineSpec.Role.CONTROL_PLANE
                        && cluster.name().equals(machine.getSpec().clusterName())
                        && !machine.isMarkedForDeletion())
                .flatMap(machine -> LaunchRecord.readable(machine).stream())
                .flatMap(launch -> Stream.ofNullable(launch.instance()))
                .map(LaunchRecord.Binding::nodeName)
                .toList();
        return new OperatorInstaller(client)
                .whyNotRunning(nodes)
                .map(why -> POD_FAILS.matcher(why).find()
                        ? new Observation(List.of(), Observation.stalled(why + advice(why)))
                        : Observation.waitingFor(Optional.of(why)));
    }

    private static String advice(String why) {
        return why.contains("Image") && !why.contains("it exited")
                ? "; correct --image, or give the machines access to its registry"
                : "; kubectl logs --namespace " + OperatorManifests.NAMESPACE + " daemonset/" + OperatorManifests.NAME
                        + " says more";
    }

    private <T extends HasMetadata> Resource<T> object(Class<T> type, String name) {
        return client.resources(type).inNamespace(cluster.namespace()).withName(name);
    }
}
