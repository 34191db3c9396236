package dev.slipway.cli.destroy;

import dev.slipway.api.Cluster;
import dev.slipway.api.Key;
import dev.slipway.api.Names;
import dev.slipway.cli.CommandException;
import dev.slipway.cli.move.Holds;
import dev.slipway.cluster.objects.ObjectSet;
import dev.slipway.kube.ApiErrors;
import dev.slipway.kube.client.ApiConfigObjects;
import dev.slipway.kube.client.Patches;
import dev.slipway.kube.hold.Hold;
import dev.slipway.kube.hold.HoldLease;
import dev.slipway.target.Nodes;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A cluster that manages itself, and whose API server answers. */
record RunningCluster(KubernetesClient client, Key key) {
    private static final String PURPOSE = "Destroy";
    private static final Set<String> MAY_TAKE_OVER = Set.of(PURPOSE, "Create", "Recover");
    private static final Duration HOLD_TAKES = Duration.ofMinutes(3);

    String server() {
        return Patches.url(client.getConfiguration(), "");
    }

    /** @throws CommandException if the cluster must not be destroyed */
    Subject read() {
        ObjectSet objects = objects();
        Cluster cluster = objects.all(Cluster.class).stream()
                .filter(found -> Key.of(found).equals(key))
                .findFirst()
                .orElseThrow(() -> new CommandException("there is no Cluster " + key + " at " + server()
                        + "; check the name, --namespace and --kubeconfig"));
        Set<String> nodes = nodes();
        requireHome(cluster, objects, nodes);
        String installation = installation(objects);
        Refusals.requireNone(
                key,
                Stream.of(
                        Refusals.protections(cluster, objects, RunningCluster::unprotect),
                        Refusals.dependents(
                                cluster, objects, "delete it, or hand it to another cluster with slipway move"),
                        Refusals.annotations(key, objects),
                        Refusals.otherInstallations(installation, key, objects),
                        leases(installation).stream()
                                .flatMap(lease -> lease.hold().filter(hold -> !mayTakeOver(hold)).stream()
                                        .map(hold -> "the namespace " + lease.namespace() + " is held: "
                                                + hold.message()))));
        return new Subject(
                Subject.Source.CLUSTER,
                installation,
                Footprint.of(cluster, objects, nodes),
                Remains.of(cluster, objects, new ApiConfigObjects(client)::secret),
                Stream.concat(
                                Subject.backupsOf(cluster),
                                ForeignResources.describe(list(PersistentVolume.class), list(Service.class)))
                        .toList());
    }

    /** Stops the cluster's operator for good, and reads the cluster again. If that fails, the operator carries on. */
    Subject hold(String installation) {
        Map<Holds, Hold> placed = new LinkedHashMap<>();
        Map<Holds, Hold> earlier = new HashMap<>();
        try {
            Set<String> namespaces = new TreeSet<>(Set.of(key.namespace()));
            leases(installation).forEach(lease -> namespaces.add(lease.namespace()));
            for (String namespace : namespaces) {
                Holds holds = new Holds(client, namespace);
                holds.current().ifPresent(hold -> earlier.put(holds, hold));
                String message =
                        "slipway destroy has begun; run it again to finish. If it has terminated nothing, you can"
                                + " keep the cluster with " + HoldLease.howToRelease(namespace);
                placed.put(holds, holds.place(PURPOSE, null, message, RunningCluster::mayTakeOver));
            }
            placed.forEach((holds, hold) -> {
                if (!holds.awaitStopped(hold, HOLD_TAKES)) {
                    throw new CommandException("the cluster's operator did not stop in three minutes, so nothing was"
                            + " destroyed; see its log, and run the command again");
                }
            });
            return read();
        } catch (RuntimeException e) {
            try {
                placed.forEach((holds, hold) -> holds.replace(hold, earlier.get(holds)));
            } catch (KubernetesClientException unreachable) {
                throw new CommandException(
                        ApiErrors.describe(unreachable) + ". Nothing was destroyed, but the cluster's"
                                + " operator may be held. Run the command again, or end the hold with "
                                + HoldLease.howToRelease(key.namespace()));
            }
            throw e;
        }
    }

    /** Says whether the holds of an earlier run are all still there. It is empty if the cluster cannot be asked. */
    Optional<Boolean> isHeld(String installation) {
        try {
            List<HoldLease> leases = leases(installation);
            return Optional.of(!leases.isEmpty()
                    && leases.stream()
                            .allMatch(lease -> lease.hold()
                                    .filter(hold -> hold.isFor(PURPOSE))
                                    .isPresent()));
        } catch (KubernetesClientException e) {
            return Optional.empty();
        }
    }

    private Set<String> nodes() {
        return list(Node.class).stream()
                .flatMap(node -> Stream.ofNullable(node.getSpec().getProviderID()))
                .map(Nodes::providerIdSuffix)
                .filter(suffix -> !suffix.isEmpty())
                .collect(Collectors.toSet());
    }

    private void requireHome(Cluster cluster, ObjectSet objects, Set<String> nodes) {
        boolean runsHere = Footprint.machines(key, objects).stream()
                .filter(machine -> !machine.getSpec().isWorker())
                .flatMap(machine -> Stream.ofNullable(machine.getSpec().providerID()))
                .anyMatch(id -> nodes.contains(Nodes.providerIdSuffix(id)));
        if (!cluster.getSpec().buildsControlPlane() || !runsHere) {
            throw new CommandException("Cluster " + key + " is managed from the cluster at " + server()
                    + ", and not by itself; delete it there with kubectl delete -n " + key.namespace()
                    + " clusters.slipway.dev " + key.name());
        }
    }

    private String installation(ObjectSet objects) {
        return new Holds(client, key.namespace())
                .read()
                .flatMap(HoldLease::operator)
                .map(HoldLease.Operator::installation)
                .or(() -> Footprint.installation(key, objects))
                .orElseThrow(() -> new CommandException(
                        "no operator has acted on Cluster " + key + " here; use slipway destroy -f DIR"));
    }

    /** A namespace that was moved away holds nothing of this cluster's, unless it is the Cluster's own. */
    private List<HoldLease> leases(String installation) {
        return Holds.inEveryNamespace(client).stream()
                .filter(lease -> lease.namespace().equals(key.namespace())
                        || (lease.operator()
                                        .filter(operator ->
                                                operator.installation().equals(installation))
                                        .isPresent()
                                && lease.hold()
                                        .filter(hold -> hold.isFor(Hold.MOVED_AWAY))
                                        .isEmpty()))
                .toList();
    }

    private static boolean mayTakeOver(Hold hold) {
        return MAY_TAKE_OVER.contains(hold.purpose());
    }

    private ObjectSet objects() {
        List<HasMetadata> all = new ArrayList<>();
        try {
            ObjectSet.KINDS.forEach(kind -> all.addAll(list(kind)));
        } catch (KubernetesClientException e) {
            if (e.getCode() == 401 || e.getCode() == 403) {
                throw e;
            }
            throw new CommandException(
                    "cannot read Slipway's objects at " + server() + ": " + ApiErrors.describe(e)
                            + ". Check --kubeconfig and --jump-host. If the cluster is down for good, run slipway destroy -f DIR");
        }
        return new ObjectSet(all);
    }

    private <T extends HasMetadata> List<T> list(Class<T> kind) {
        return client.resources(kind).inAnyNamespace().list().getItems();
    }

    private static String unprotect(HasMetadata object) {
        return "turn it off with kubectl patch -n " + object.getMetadata().getNamespace() + " "
                + HasMetadata.getFullResourceName(object.getClass()) + " " + Names.of(object)
                + " --type merge -p '{\"spec\":{\"deletionProtection\":false}}'";
    }
}
