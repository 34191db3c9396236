package dev.slipway.machine;

import static java.util.Objects.requireNonNull;

import dev.slipway.api.Key;
import dev.slipway.api.MachineSet;
import dev.slipway.cloud.Account;
import dev.slipway.cloud.CloudException;
import dev.slipway.cloud.Coverage;
import dev.slipway.cloud.Identity;
import dev.slipway.cloud.Instance;
import dev.slipway.kube.Store;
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
 * Reports the installation's instances that have no Machine and, if asked to, deletes them.
 *
 * <p>A restore that is under way looks just like a fleet of orphans. So one is deleted only when this process has seen it
 * without a Machine for the whole grace period, in more than one listing, and the API server and the cloud have both just
 * confirmed it; and only a few go in an hour.
 */
public final class Orphans {
    private static final Logger log = LoggerFactory.getLogger(Orphans.class);
    private static final int DELETIONS_PER_HOUR = 5;
    /** A listing can be older than a Machine's release. */
    private static final Duration REPORT_AFTER = Duration.ofMinutes(1);

    private final Surroundings world;
    private final Store<MachineSet> sets;
    private final Policy policy;
    private final KeptMarks marks;
    private final Deque<Instant> deletions = new ArrayDeque<>();
    private volatile Map<String, Suspect> suspects = Map.of();

    /** @param deleteAfter null to report only */
    public record Policy(Set<String> namespaces, @Nullable Duration deleteAfter) {}

    private record Suspect(
            Account account, String accountId, Instance instance, Instant since, Instant listedAt, boolean reported) {
        Identity identity() {
            return requireNonNull(instance.identity());
        }
    }

    public Orphans(Surroundings world, Store<MachineSet> sets, Policy policy, MeterRegistry meters) {
        this.world = world;
        this.sets = sets;
        this.policy = policy;
        this.marks = new KeptMarks(world);
        for (boolean kept : List.of(false, true)) {
            Gauge.builder(
                            "slipway.orphans",
                            () -> suspects.values().stream()
                                    .filter(suspect -> suspect.reported()
                                            && suspect.instance().kept() == kept)
                                    .count())
                    .description(
                            "Instances of this installation that have no Machine; kept ones were orphaned on purpose")
                    .tag("kept", Boolean.toString(kept))
                    .register(meters);
        }
    }

    /** Call every half minute or so, from one thread. It may block. */
    public void sweep() {
        Map<String, Suspect> found = new TreeMap<>();
        world.clouds().accounts().forEach(account -> look(account, found));
        suspects = found;
        Instant hourAgo = world.clock().instant().minus(Duration.ofHours(1));
        deletions.removeIf(hourAgo::isAfter);
        for (Suspect suspect : found.values()) {
            try {
                if (deletions.size() < DELETIONS_PER_HOUR && isDue(suspect) && isConfirmed(suspect)) {
                    deletions.add(world.clock().instant());
                    log.warn(
                            "Terminating the orphan {} of {}",
                            suspect.instance().id(),
                            suspect.identity().machine());
                    suspect.account()
                            .api(suspect.accountId())
                            .terminate(suspect.instance().id());
                }
            } catch (CloudException | KubernetesClientException e) {
                log.warn("Left the orphan {} alone: {}", suspect.instance().id(), Failures.describe(e));
            }
        }
    }

    private void look(Account account, Map<String, Suspect> found) {
        Coverage coverage = account.inventory().coverage();
        String accountId = coverage.account();
        if (accountId == null) {
            return;
        }
        for (Instance instance : account.inventory().listed(world.clouds().installation())) {
            Key machine = requireNonNull(instance.identity()).machine();
            String key = accountId + "/" + instance.providerId();
            if (world.machines().get(machine).isPresent() || found.containsKey(key)) {
                continue;
            }
            Suspect known = suspects.get(key);
            Instant since = known == null ? world.clock().instant() : known.since();
            boolean wasReported = known != null && known.reported();
            boolean reported = wasReported || coverage.listedAt().isAfter(since.plus(REPORT_AFTER));
            if (reported && !wasReported && !instance.kept()) {
                log.warn(
                        "Instance {} ({}) is tagged for the Machine {}, which does not exist; adopt or terminate it",
                        instance.id(),
                        instance.placement(),
                        machine);
            }
            found.put(key, new Suspect(account, accountId, instance, since, coverage.listedAt(), reported));
        }
    }

    /** Only a MachineSet's children and lone Machines qualify: any other parent's may hold etcd's data. */
    private boolean isDue(Suspect suspect) {
        Duration grace = policy.deleteAfter();
        Identity identity = suspect.identity();
        return grace != null
                && suspect.reported()
                && suspect.listedAt().isAfter(suspect.since().plus(grace))
                && !suspect.instance().kept()
                && policy.namespaces().contains(identity.machine().namespace())
                && (identity.parent() == null
                        || setOf(identity)
                                .filter(set -> sets.get(set).isEmpty())
                                .isPresent());
    }

    private boolean isConfirmed(Suspect suspect) {
        Identity identity = suspect.identity();
        return !marks.isNoted(identity.machine())
                && suspect
                        .account()
                        .api(suspect.accountId())
                        .describe(List.of(suspect.instance().id()))
                        .stream()
                        .anyMatch(now -> identity.equals(now.identity())
                                && !now.kept()
                                && !now.state().isEnding())
                && setOf(identity).flatMap(sets::live).isEmpty()
                && world.machines().live(identity.machine()).isEmpty();
    }

    private static Optional<Key> setOf(Identity identity) {
        String prefix = HasMetadata.getKind(MachineSet.class) + "/";
        return Optional.ofNullable(identity.parent())
                .filter(parent -> parent.startsWith(prefix))
                .map(parent -> identity.machine().sibling(parent.substring(prefix.length())));
    }
}
