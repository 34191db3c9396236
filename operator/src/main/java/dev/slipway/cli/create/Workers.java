package dev.slipway.cli.create;

import dev.slipway.api.Cluster;
import dev.slipway.api.Formats;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSet;
import dev.slipway.api.MachineSpec;
import dev.slipway.api.Names;
import dev.slipway.api.ReadyState;
import dev.slipway.api.Risk;
import dev.slipway.cli.create.Waits.Observation;
import dev.slipway.cli.install.OperatorManifests;
import dev.slipway.cli.move.Holds;
import dev.slipway.kube.hold.HoldLease;
import dev.slipway.node.NodeHealth;
import dev.slipway.target.Targets;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Watches a cluster's own operator report on the Cluster and bring up its workers. */
final class Workers {
    private static final Duration ADD_ON_STARTS = Duration.ofMinutes(3);

    private final KubernetesClient client;
    private final Key cluster;
    private final InstantSource clock;
    private @Nullable Instant blockedSince;

    Workers(KubernetesClient client, Key cluster, InstantSource clock) {
        this.client = client;
        this.cluster = cluster;
        this.clock = clock;
    }

    /** A worker that has joined, and only lacks an add-on that nobody is installing, is as far as it can get. */
    Observation observe() {
        List<Node> nodes = client.nodes().list().getItems();
        List<String> watched = Holds.inEveryNamespace(client).stream()
                .filter(lease -> lease.operator().isPresent())
                .map(HoldLease::namespace)
                .toList();
        List<Machine> machines = list(Machine.class, watched).stream()
                .filter(machine -> machine.getSpec().isWorker() && isOwn(machine, machine.getSpec()))
                .toList();
        List<MachineSet> pools = list(MachineSet.class, watched).stream()
                .filter(pool -> isOwn(pool, pool.getSpec().template().spec()))
                .toList();
        List<HasMetadata> shown = new ArrayList<>(machines);
        shown.addAll(pools);
        shown.add(cluster());
        shown.removeIf(object -> Names.isSet(object, Names.PAUSED));
        List<HasMetadata> awaited = new ArrayList<>(shown);
        awaited.removeIf(object -> object instanceof Machine && Names.annotation(object, Names.PARENT) != null);

        List<Machine> blocked =
                machines.stream().filter(machine -> lacksAddOn(machine, nodes)).toList();
        if (!blocked.isEmpty() && !anAddOnIsStarting()) {
            awaited.removeAll(blocked);
            awaited.removeIf(object -> object instanceof MachineSet pool && hasJoined(pool, blocked));
        }
        return Observation.of(shown, awaited);
    }

    /** Says what the cluster still lacks, one thing a line. */
    List<String> leftToDo() {
        List<Node> nodes = client.nodes().list().getItems();
        List<String> lines = new ArrayList<>();
        nodes.stream()
                .flatMap(node -> NodeHealth.missingAddOns(node, () -> nodes).stream())
                .map(ReadyState::message)
                .distinct()
                .forEach(lines::add);
        if (!lines.isEmpty()) {
            addOnPods().stream().flatMap(Workers::whyNotStarted).findFirst().ifPresent(line -> lines.add(0, line));
        }
        if (client.services().inAnyNamespace().list().getItems().stream()
                .noneMatch(service ->
                        cluster().dnsAddress().equals(service.getSpec().getClusterIP()))) {
            lines.add("no Service has the pods' DNS address " + cluster().dnsAddress()
                    + "; install CoreDNS, and kube-proxy unless the network add-on replaces it");
        }
        Risk.of(cluster().getStatus().conditions()).forEach(risk -> lines.add(risk.message()));
        Formats.time(cluster().getStatus().kubeconfigExpiresAt())
                .ifPresent(expiry -> lines.add("the kubeconfig expires at " + expiry
                        + ". In the last third of its life," + " get the renewed one with slipway kubeconfig "
                        + cluster.name() + " --namespace " + cluster.namespace()));
        return lines;
    }

    private static boolean hasJoined(MachineSet pool, List<Machine> blocked) {
        long waiting = blocked.stream()
                .filter(machine ->
                        Key.of(machine).namespace().equals(Key.of(pool).namespace()))
                .filter(machine -> ("MachineSet/" + Names.of(pool)).equals(Names.annotation(machine, Names.PARENT)))
                .count();
        return waiting > 0
                && waiting + pool.getStatus().readyReplicas()
                        >= Objects.requireNonNullElse(pool.getSpec().replicas(), 1);
    }

    private static boolean lacksAddOn(Machine machine, List<Node> nodes) {
        var reference = machine.getStatus().nodeRef();
        return reference != null
                && nodes.stream()
                        .filter(node -> Names.of(node).equals(reference.name()))
                        .anyMatch(node ->
                                !NodeHealth.missingAddOns(node, () -> nodes).isEmpty());
    }

    private boolean anAddOnIsStarting() {
        if (blockedSince == null) {
            blockedSince = clock.instant();
        }
        return clock.instant().isBefore(blockedSince.plus(ADD_ON_STARTS))
                && !addOnPods().isEmpty();
    }

    /** Both add-ons run on the host's network, since no other pod can start before them. */
    private List<Pod> addOnPods() {
        return client.pods().inAnyNamespace().list().getItems().stream()
                .filter(pod -> Boolean.TRUE.equals(pod.getSpec().getHostNetwork()))
                .filter(pod -> pod.getMetadata().getOwnerReferences().stream()
                        .anyMatch(owner -> !owner.getKind().equals("Node")
                                && Stream.of(OperatorManifests.NAME, "kube-proxy")
                                        .noneMatch(owner.getName()::equals)))
                .toList();
    }

    private static Stream<String> whyNotStarted(Pod pod) {
        return Stream.concat(
                        pod.getStatus().getInitContainerStatuses().stream(),
                        pod.getStatus().getContainerStatuses().stream())
                .flatMap(container -> Stream.ofNullable(container.getState().getWaiting()))
                .filter(waiting -> waiting.getMessage() != null)
                .map(waiting -> "the pod " + Key.of(pod) + " of an add-on does not run: " + waiting.getMessage());
    }

    /** Workers that name no cluster join the operator's own, from any namespace. */
    private boolean isOwn(HasMetadata owner, MachineSpec spec) {
        return Targets.clusterOf(Key.of(owner), spec).orElse(cluster).equals(cluster);
    }

    private Cluster cluster() {
        return client.resources(Cluster.class)
                .inNamespace(cluster.namespace())
                .withName(cluster.name())
                .require();
    }

    private <T extends HasMetadata> List<T> list(Class<T> type, List<String> namespaces) {
        return namespaces.stream()
                .flatMap(namespace -> client.resources(type).inNamespace(namespace).list().getItems().stream())
                .toList();
    }
}
