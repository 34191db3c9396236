package dev.slipway.etcd;

import dev.slipway.api.EtcdCluster;
import dev.slipway.api.Key;
import dev.slipway.api.Names;
import dev.slipway.api.Verdict;
import dev.slipway.cloud.Instance;
import dev.slipway.etcd.plan.Ledger;
import dev.slipway.kube.MergePatch;
import dev.slipway.kube.Recent;
import dev.slipway.pki.Digests;
import io.fabric8.kubernetes.api.model.Secret;
import java.util.Optional;
import java.util.function.Predicate;

/** What comes before any planning: the ledger, Machines for adopted instances, and the CA. Each method makes one write at most. */
final class Groundwork {
    private final EtcdSurroundings world;
    private final Keyring keyring;

    /** By Machine. The tag that says so takes a while to show in the inventory. */
    private final Recent<Key, Boolean> orphaned = new Recent<>(256);

    Groundwork(EtcdSurroundings world, Keyring keyring) {
        this.world = world;
        this.keyring = keyring;
        world.machines()
                .onChange(machine -> Family.clusterOf(machine)
                        .ifPresent(unused -> orphaned.put(Key.of(machine), Names.isSet(machine, Names.ORPHAN))));
    }

    /** @return whether it made a Machine */
    boolean adopt(EtcdCluster cluster, Census census) {
        // The annotation may be left from long ago, and an instance that was adopted would be replaced and terminated.
        Predicate<Instance> isKept = found -> found.kept()
                || orphaned.get(Key.of(cluster).sibling(Census.machineOf(found)))
                        .orElse(false);
        Instance instance = census.unclaimed().stream()
                .filter(found ->
                        Names.isSet(cluster, Names.ADOPT) && !(isKept.test(found) && census.mayIgnoreOrphans(cluster)))
                .findFirst()
                .orElse(null);
        if (instance == null || keyring.lacksASecret(cluster)) {
            return false;
        }
        world.machines().create(Children.adopting(cluster, instance));
        world.events()
                .normal(
                        cluster,
                        "Adopting",
                        "adopting instance " + instance.id() + " as Machine " + Census.machineOf(instance));
        return true;
    }

    /**
     * A cluster is new only if nothing says otherwise: not its status, its client Secret, a Machine or the cloud.
     *
     * @return why it cannot be told yet; empty once the ledger is written
     */
    Optional<Verdict> openLedger(Family family, Census census) {
        EtcdCluster cluster = family.cluster();
        String witnessed = Optional.ofNullable(cluster.getStatus().clusterID())
                .or(() -> world.objects()
                        .get(Secret.class, cluster.clientSecret())
                        .filter(secret -> cluster.isParentOf(secret))
                        .map(secret -> Names.annotation(secret, Names.ETCD_CLUSTER_ID)))
                .orElse(null);
        boolean hasRun = witnessed != null || !family.everyMachine().isEmpty();
        if (!hasRun && census.gap() != null) {
            return Optional.of(census.gap());
        }
        Ledger ledger = Ledger.open(
                        family.key(),
                        hasRun ? Ledger.Origin.FOUND : Ledger.Origin.NEW,
                        Digests.base36(world.entropy().bytes(16), 16))
                .withClusterId(witnessed);
        MergePatch patch = ledger.writeTo(new MergePatch()).addFinalizer(cluster, Names.ETCD_FINALIZER);
        if (!hasRun && cluster.getSpec().initialSnapshot() != null) {
            patch.annotation(Safekeeping.STARTS_FROM_SNAPSHOT, "true");
        }
        world.clusters().patch(cluster, patch);
        return Optional.empty();
    }

    /** @return whether it wrote anything */
    boolean settleAuthority(Family family, Ledger ledger, ClusterMemory memory) {
        EtcdCluster cluster = family.cluster();
        // The CA that was made for a first snapshot may turn out not to decrypt it, and nothing trusts it yet.
        boolean replaceable = cluster.getSpec().initialSnapshot() != null
                && !ledger.mayHoldData()
                && family.everyMachine().isEmpty();
        if (ledger.authority() != null && !replaceable) {
            return false;
        }
        Optional<Key> made = ledger.mayMakeAuthority() && family.everyMachine().isEmpty()
                ? keyring.createMissing(cluster)
                : Optional.empty();
        if (made.isPresent()) {
            world.events()
                    .normal(
                            cluster,
                            "AuthorityCreated",
                            "made the CA in Secret " + made.get().name());
            return true;
        }
        // A cluster that was found has vouched for the CA only once its members have answered.
        if (ledger.origin() == Ledger.Origin.FOUND && ledger.members().isEmpty()) {
            return false;
        }
        String digest =
                keyring.keys(cluster, ledger.withAuthority(null), memory).identity();
        if (digest.equals(ledger.authority())) {
            return false;
        }
        world.clusters().patch(cluster, ledger.withAuthority(digest).writeTo(new MergePatch()));
        return true;
    }
}
