package dev.slipway.cluster;

import dev.slipway.api.EtcdCluster;
import dev.slipway.api.Formats;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.Names;
import dev.slipway.cluster.controlplane.EtcdClusterFactory;
import dev.slipway.etcd.plan.Ledger;
import dev.slipway.kube.ApiErrors;
import dev.slipway.kube.ConfigObjects;
import dev.slipway.kube.SecretTexts;
import dev.slipway.kube.Store;
import dev.slipway.kube.hold.Hold;
import dev.slipway.node.NodeHealth;
import dev.slipway.pki.Certificates;
import dev.slipway.target.HomeCluster;
import dev.slipway.target.Nodes;
import dev.slipway.target.Target;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeCondition;
import io.fabric8.kubernetes.api.model.Secret;
import java.security.PublicKey;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Notices that the operator's objects came back with a restore of its own cluster, and so describe machines that are gone.
 * The operator's pods are restored too, and start before {@code slipway recover} has put the present objects in.
 *
 * <p>The sign is a control-plane Node that neither a Machine nor the ledger knows, while none of those that they do know has
 * reported since it registered. An orphaned Machine is still in the ledger, and a leftover Node has company that reports.
 */
public final class StaleObjects {
    public static final String PURPOSE = "StaleObjects";

    private static final Duration READ_KEYS_AGAIN = Duration.ofSeconds(10);

    private final Store<EtcdCluster> etcdClusters;
    private final Function<String, List<Machine>> machinesOf;
    private final Target home;
    private final ConfigObjects objects;
    private final @Nullable String operatorNode;
    private final InstantSource clock;

    /** By the ledger's digest of the keys. */
    private final Map<String, Verdict> verdicts = new HashMap<>();

    private record Verdict(boolean ours, Instant until) {}

    /** @param home the cluster that the operator runs against */
    public StaleObjects(
            Store<EtcdCluster> etcdClusters,
            Store<Machine> machines,
            Target home,
            ConfigObjects objects,
            @Nullable String operatorNode,
            InstantSource clock) {
        this.etcdClusters = etcdClusters;
        this.machinesOf = machines.index("stale", StaleObjects::indexKeys);
        this.home = home;
        this.objects = objects;
        this.operatorNode = operatorNode;
        this.clock = clock;
    }

    /** It applies to every namespace. This blocks only to read a Cluster's CA for the first time, and throws if it cannot. */
    public synchronized Optional<Hold> hold() {
        List<EtcdCluster> ours = etcdClusters.all().stream()
                .filter(etcd -> !members(etcd).isEmpty() && hasOurCa(etcd))
                .sorted(Comparator.comparing(Names::of))
                .toList();
        if (ours.isEmpty()) {
            return Optional.empty();
        }
        // There are several if this cluster manages a copy of itself.
        Predicate<Node> isKnown = ours.stream().map(this::knownTo).reduce(node -> false, Predicate::or);
        if (Optional.ofNullable(operatorNode)
                .flatMap(home.nodes()::named)
                .filter(isKnown)
                .isPresent()) {
            return Optional.empty();
        }
        return aloneAndUnknown(isKnown).map(node -> hold(ours.get(0), node));
    }

    /** In a sound cluster, the next heartbeat of a known Node ends any suspicion. */
    private Optional<Node> aloneAndUnknown(Predicate<Node> isKnown) {
        List<Node> nodes = home.nodes().all();
        Instant lastHeard = nodes.stream()
                .filter(isKnown)
                .map(StaleObjects::heardAt)
                .max(Comparator.naturalOrder())
                .orElse(Instant.EPOCH);
        return nodes.stream()
                .filter(node -> isControlPlane(node) || mayBeControlPlane(node))
                .filter(node -> !isKnown.test(node) && registeredAt(node).isAfter(lastHeard))
                .min(Comparator.comparing(StaleObjects::registeredAt).thenComparing(Names::of));
    }

    /** A Node shows no role until it is linked, which the laptop may not have lived to do. */
    private boolean mayBeControlPlane(Node node) {
        String providerId = node.getSpec().getProviderID();
        return providerId != null
                && node.getSpec().getTaints().stream().anyMatch(taint -> Names.UNLINKED_TAINT.equals(taint.getKey()))
                && machinesOf.apply(Nodes.providerIdSuffix(providerId)).isEmpty();
    }

    private Predicate<Node> knownTo(EtcdCluster etcd) {
        List<String> members = members(etcd);
        List<String> nodes =
                machinesOf
                        .apply(Key.of(etcd)
                                .sibling(etcd.getKind() + "/" + Names.of(etcd))
                                .toString())
                        .stream()
                        .flatMap(machine -> HomeCluster.nodeOf(machine, home.nodes()).stream())
                        .map(Names::of)
                        .toList();
        return node -> nodes.contains(Names.of(node))
                || Stream.ofNullable(Names.annotation(node, Names.NODE_MACHINE)).anyMatch(members::contains);
    }

    /** The restored Machines have no Nodes to go by, once those are deleted. The keys are restored with the data. */
    private boolean hasOurCa(EtcdCluster etcd) {
        String keys = ledger(etcd).flatMap(Ledger::controlPlaneDigest).orElse(null);
        if (keys == null) {
            return false;
        }
        Verdict known = verdicts.get(keys);
        if (known == null || clock.instant().isAfter(known.until())) {
            known = ApiErrors.unlessRefused(() -> compareCas(etcd))
                    .map(same -> new Verdict(same, Instant.MAX))
                    .orElse(new Verdict(false, clock.instant().plus(READ_KEYS_AGAIN)));
            verdicts.put(keys, known);
        }
        return known.ours();
    }

    private Optional<Boolean> compareCas(EtcdCluster etcd) {
        try {
            Optional<PublicKey> own = publicKey(home.discovery().info().caPem());
            return etcd.pkiSecret()
                    .flatMap(key -> objects.get(Secret.class, key))
                    .flatMap(secret -> publicKey(SecretTexts.of(secret).getOrDefault("ca.crt", "")))
                    .map(theirs -> own.filter(theirs::equals).isPresent());
        } catch (InvalidInputException e) {
            return Optional.empty();
        }
    }

    private static List<String> indexKeys(Machine machine) {
        return Stream.concat(
                        Stream.ofNullable(machine.getSpec().providerID()).map(Nodes::providerIdSuffix),
                        Stream.ofNullable(Names.annotation(machine, Names.PARENT))
                                .map(parent -> Key.of(machine).sibling(parent).toString()))
                .toList();
    }

    private static Hold hold(EtcdCluster etcd, Node unknown) {
        return new Hold(
                unknown.getMetadata().getUid(),
                PURPOSE,
                null,
                "the objects are older than this cluster, as after a restore of its etcd: the control-plane Node "
                        + Names.of(unknown)
                        + " is none of the Machines of Cluster " + Key.of(etcd)
                        + ". Finish slipway recover, which replaces the objects",
                registeredAt(unknown));
    }

    private static List<String> members(EtcdCluster etcd) {
        return ledger(etcd).stream()
                .flatMap(ledger -> ledger.members().stream())
                .map(Ledger.Entry::machine)
                .toList();
    }

    private static Optional<Ledger> ledger(EtcdCluster etcd) {
        try {
            return etcd.pkiSecret().flatMap(unused -> Ledger.of(etcd));
        } catch (InvalidInputException e) {
            return Optional.empty();
        }
    }

    private static Optional<PublicKey> publicKey(String certificate) {
        return Certificates.read(certificate).map(X509Certificate::getPublicKey);
    }

    private static boolean isControlPlane(Node node) {
        return node.getMetadata().getLabels().containsKey(EtcdClusterFactory.ROLE)
                && Names.annotation(node, Names.NODE_MACHINE) != null;
    }

    private static Instant registeredAt(Node node) {
        return Instant.parse(node.getMetadata().getCreationTimestamp());
    }

    private static Instant heardAt(Node node) {
        return NodeHealth.condition(node, "Ready")
                .map(NodeCondition::getLastHeartbeatTime)
                .flatMap(Formats::time)
                .filter(registeredAt(node)::isBefore)
                .orElse(registeredAt(node));
    }
}
