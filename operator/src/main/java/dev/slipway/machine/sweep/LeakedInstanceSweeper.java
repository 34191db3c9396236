package dev.slipway.machine.sweep;

import static java.util.Objects.requireNonNull;

import dev.slipway.api.Key;
import dev.slipway.api.MachineSet;
import dev.slipway.cloud.CloudApi;
import dev.slipway.cloud.CloudException;
import dev.slipway.cloud.Identity;
import dev.slipway.cloud.Instance;
import dev.slipway.cloud.connection.CloudConnection;
import dev.slipway.cloud.inventory.ListingStatus;
import dev.slipway.kube.Gate;
import dev.slipway.kube.Store;
import dev.slipway.machine.MachineContext;
import dev.slipway.machine.act.OrphanMarker;
import dev.slipway.machine.plan.CallErrors;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reports the installation's instances that have no Machine and, if asked to, terminates them.
 *
 * <p>During a restore, every instance looks leaked. So one is terminated only when this process has seen it without a
 * Machine for the whole grace period, in more than one listing, and the API server and the cloud have both just
 * confirmed that. Only a few are terminated in an hour.
 */
public final class LeakedInstanceSweeper {
    private static final Logger log = LoggerFactory.getLogger(LeakedInstanceSweeper.class);
    private static final int DELETIONS_PER_HOUR = 5;
    /** A listing can be older than a Machine's deletion, so a leak is reported only after a later one. */
    private static final Duration REPORT_AFTER = Duration.ofMinutes(1);

    private final MachineContext context;
    private final Store<MachineSet> sets;
    private final Policy policy;
    private final Gate gate;

    private final Deque<Instant> deletions = new ArrayDeque<>();
    private volatile Map<String, Leak> candidates = Map.of();

    /** @param deleteAfter null to report only */
    public record Policy(Set<String> namespaces, @Nullable Duration deleteAfter) {}

    private record Leak(
            CloudConnection account,
            String accountId,
            Instance instance,
            Instant since,
            Instant listedAt,
            boolean reported) {
        String id() {
            return instance.id();
        }

        CloudApi api() {
            return account.api(accountId);
        }

        Identity identity() {
            return requireNonNull(instance.identity());
        }
    }

    public LeakedInstanceSweeper(
            MachineContext context, Store<MachineSet> sets, Policy policy, Gate gate, MeterRegistry meters) {
        this.context = context;
        this.sets = sets;
        this.policy = policy;
        this.gate = gate;

        for (boolean kept : List.of(false, true)) {
            Gauge.builder(
                            "slipway.orphans",
                            () -> candidates.values().stream()
                                    .filter(leak ->
                                            leak.reported() && leak.instance().kept() == kept)
                                    .count())
                    .description(
                            "Instances of this installation that have no Machine; kept ones were orphaned on purpose")
                    .tag("kept", Boolean.toString(kept))
                    .register(meters);
        }
    }

    /** Call every half minute or so, from one thread. It may block. */
    public void sweep() {
        Map<String, Leak> found = new TreeMap<>();
        context.clouds().connections().forEach(account -> findLeaks(account, found));
        candidates = found;
        Instant hourAgo = context.clock().instant().minus(Duration.ofHours(1));
        deletions.removeIf(hourAgo::isAfter);
        for (Leak leak : found.values()) {
            try {
                gate.run(leak.identity().machine().namespace(), () -> terminateIfDue(leak));
            } catch (CloudException | KubernetesClientException e) {
                log.warn("Left the orphan {} alone: {}", leak.id(), CallErrors.describe(e));
            }
        }
    }

    private void terminateIfDue(Leak leak) {
        if (deletions.size() < DELETIONS_PER_HOUR && isDue(leak) && isConfirmed(leak)) {
            deletions.add(context.clock().instant());
            log.warn(
                    "Terminating the orphan {} of {}",
                    leak.id(),
                    leak.identity().machine());
            leak.api().terminate(leak.id());
        }
    }

    private void findLeaks(CloudConnection account, Map<String, Leak> found) {
        ListingStatus listingStatus = account.inventory().listingStatus();
        String accountId = listingStatus.account();
        if (accountId == null) {
            return;
        }
        for (Instance instance : account.inventory().listed(context.clouds().installation())) {
            Key machine = requireNonNull(instance.identity()).machine();
            String key = accountId + "/" + instance.providerId();
            // A held namespace's Machines may be in another cluster.
            if (context.machines().get(machine).isPresent()
                    || found.containsKey(key)
                    || !gate.isOpen(machine.namespace())) {
                continue;
            }
            Leak known = candidates.get(key);
            Instant since = known == null ? context.clock().instant() : known.since();
            boolean wasReported = known != null && known.reported();
            boolean reported = wasReported || listingStatus.listedAt().isAfter(since.plus(REPORT_AFTER));
            if (reported && !wasReported && !instance.kept()) {
                log.warn(
                        "Instance {} ({}) is tagged for the Machine {}, which does not exist; adopt or terminate it",
                        instance.id(),
                        instance.placement(),
                        machine);
            }
            found.put(key, new Leak(account, accountId, instance, since, listingStatus.listedAt(), reported));
        }
    }

    /** Only a MachineSet's instances and those without a parent qualify, because any other may hold etcd's data. */
    private boolean isDue(Leak leak) {
        Duration grace = policy.deleteAfter();
        Identity identity = leak.identity();
        return grace != null
                && leak.reported()
                && leak.listedAt().isAfter(leak.since().plus(grace))
                && !leak.instance().kept()
                && policy.namespaces().contains(identity.machine().namespace())
                && hasClass(identity.machine().namespace())
                && (identity.parent() == null
                        || setOf(identity)
                                .filter(set -> sets.get(set).isEmpty())
                                .isPresent());
    }

    /** The objects of a namespace that has not even a class may be in another cluster, whether or not a hold says so. */
    private boolean hasClass(String namespace) {
        return context.classes().all().stream()
                .anyMatch(nodeClass -> Key.of(nodeClass).namespace().equals(namespace));
    }

    /** Asks the API server and the cloud, and throws if either cannot say. A cached answer could end a kept instance. */
    private boolean isConfirmed(Leak leak) {
        Identity identity = leak.identity();
        return context.objects()
                        .secret(OrphanMarker.secretOf(identity.machine()))
                        .isEmpty()
                && leak.api().describe(List.of(leak.id())).stream()
                        .anyMatch(now -> identity.equals(now.identity())
                                && !now.kept()
                                && !now.state().isEnding())
                && setOf(identity).flatMap(sets::live).isEmpty()
                && context.machines().live(identity.machine()).isEmpty();
    }

    private static Optional<Key> setOf(Identity identity) {
        String prefix = HasMetadata.getKind(MachineSet.class) + "/";
        return Optional.ofNullable(identity.parent())
                .filter(parent -> parent.startsWith(prefix))
                .map(parent -> identity.machine().sibling(parent.substring(prefix.length())));
    }
}
