package dev.slipway.etcd;

import dev.slipway.api.Condition;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdClusterSpec;
import dev.slipway.api.EtcdMember;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import dev.slipway.api.Names;
import dev.slipway.api.Problem;
import dev.slipway.api.Risk;
import dev.slipway.api.Verdict;
import dev.slipway.etcd.plan.DataRisks;
import dev.slipway.etcd.plan.Diagnosis;
import dev.slipway.etcd.plan.Ledger;
import dev.slipway.etcd.plan.Plan;
import dev.slipway.etcd.plan.Rest;
import dev.slipway.etcd.plan.Situation;
import dev.slipway.etcd.plan.Step;
import dev.slipway.kube.ApiErrors;
import dev.slipway.kube.Controller;
import dev.slipway.kube.OrphanCascade;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Observes, plans and acts, one step at a time, until a cluster has nothing more to do for now. */
public final class EtcdClusterController implements Controller {
    private static final int STEPS_PER_PASS = 12;
    private static final Duration OVERDUE_AFTER = Duration.ofSeconds(30);

    private final EtcdSurroundings world;
    private final Controller external;
    private final Function<EtcdCluster, Family> families;
    private final Keyring keyring;
    private final Groundwork groundwork;
    private final InUseFinalizers inUse;
    private final OrphanCascade cascade;
    private final Teardown teardown;
    private final MemberOrphaning memberOrphaning;
    private final ClusterObserver observer;
    private final ClusterActor actor;
    private final Publisher publisher;
    private final ClusterReporter reporter;
    private final Map<Key, ClusterMemory> memories = new ConcurrentHashMap<>();

    /** @param external takes the whole pass of a cluster that is only watched */
    public EtcdClusterController(EtcdSurroundings world, Controller external) {
        this.world = world;
        this.external = external;
        this.families = Family.finder(world);
        this.keyring = new Keyring(world);
        this.groundwork = new Groundwork(world, keyring);
        this.inUse = new InUseFinalizers(world);
        this.cascade = new OrphanCascade(world.objects(), world.clock());
        this.teardown = new Teardown(world, inUse, cascade);
        this.memberOrphaning = new MemberOrphaning(world);
        this.observer = new ClusterObserver(world);
        this.actor = new ClusterActor(world);
        this.publisher = new Publisher(world);
        this.reporter = new ClusterReporter(world);
        world.clusters().onChange(cluster -> {
            if (world.clusters().get(Key.of(cluster)).isEmpty()) {
                forget(Key.of(cluster));
            }
        });
    }

    @Override
    public Duration reconcile(Key key) {
        for (int steps = 0; steps < STEPS_PER_PASS; steps++) {
            EtcdCluster cluster = world.clusters().get(key).orElse(null);
            if (cluster == null || (cluster.isMarkedForDeletion() && !cluster.hasFinalizer(Names.ETCD_FINALIZER))) {
                forget(key);
                return Rest.SETTLED;
            }
            if (cluster.getSpec().mode() == EtcdClusterSpec.Membership.EXTERNAL) {
                return external.reconcile(key);
            }
            Optional<Duration> resting = pass(families.apply(cluster), memoryOf(cluster));
            if (resting.isPresent()) {
                return resting.get();
            }
        }
        return Duration.ofMillis(100);
    }

    /** Takes one step, or says how long to rest. */
    private Optional<Duration> pass(Family family, ClusterMemory memory) {
        try {
            return prepare(family, memory);
        } catch (InvalidInputException e) {
            return rest(family, null, new Rest(Verdict.invalid(e.problems()), Rest.SETTLED), memory);
        } catch (KubernetesClientException e) {
            return rest(family, null, new Rest(ApiErrors.refusalOrThrow(e), Rest.SETTLED), memory);
        }
    }

    private Optional<Duration> prepare(Family family, ClusterMemory memory) {
        EtcdCluster cluster = family.cluster();
        boolean paused = Names.isSet(cluster, Names.PAUSED);
        cascade.prepare(cluster);
        Optional<Verdict> orphaning = Optional.empty();
        if (!paused) {
            if (teardown.isDue(family)) {
                return teardown.advance(family).flatMap(waiting -> rest(family, null, waiting, memory));
            }
            orphaning = memberOrphaning.advance(family);
            if (inUse.keep(family, Teardown.isProtected(family))) {
                return Optional.empty();
            }
        }
        Census census = Census.take(world, family);
        Optional<Verdict> halt = orphaning.or(() -> halt(family, paused));
        if (halt.isEmpty() && groundwork.adopt(cluster, census)) {
            return Optional.empty();
        }
        halt = halt.or(() -> census.stall(cluster));
        Ledger ledger = Ledger.of(cluster).orElse(null);
        if (ledger == null || (halt.isPresent() && ledger.authority() == null)) {
            return halt.or(() -> groundwork.openLedger(family, census))
                    .flatMap(verdict -> rest(family, null, new Rest(verdict, Duration.ofSeconds(1)), memory));
        }
        if (groundwork.settleAuthority(family, ledger, memory)) {
            return Optional.empty();
        }
        Observation seen = observer.observe(family, ledger, keyring.keys(cluster, ledger, memory), census, memory)
                .orElse(null);
        if (seen == null) {
            if (saysReady(cluster) && memory.connections.busyFor().compareTo(OVERDUE_AFTER) > 0) {
                report(
                        family,
                        null,
                        Verdict.overdue(
                                "the members have not been checked for 30 s, because a call to etcd has not ended"),
                        memory);
            }
            return Optional.of(Rest.SETTLED);
        }
        return advance(seen, halt.orElse(null), paused, memory);
    }

    private Optional<Duration> advance(Observation seen, @Nullable Verdict halt, boolean paused, ClusterMemory memory) {
        Connections.Outcome lastCall = memory.connections.takeOutcome().orElse(null);
        if (lastCall != null && lastCall.call() instanceof Step.Defragment done) {
            noteDefragmentation(seen.family(), done, lastCall, memory);
            return Optional.empty();
        }
        Optional<Verdict> unpublished = paused ? Optional.empty() : publish(seen, memory);
        Plan plan = halt == null
                ? memory.refusals.plan(
                        seen.situation(),
                        lastCall == null ? null : lastCall.call(),
                        lastCall == null ? null : lastCall.error())
                : new Rest(halt, Rest.SETTLED);
        if (plan instanceof Step step) {
            take(step, seen, memory);
            return Optional.empty();
        }
        if (halt == null) {
            actor.pruneRevisions(seen, memory);
        }
        Rest planned = (Rest) plan;
        Verdict verdict = planned.verdict().state() != Verdict.State.READY
                ? planned.verdict()
                : seen.family().cluster().isMarkedForDeletion()
                        ? Teardown.refusal()
                        : unpublished.orElse(planned.verdict());
        Duration lookAgain =
                Collections.min(List.of(planned.lookAgain(), seen.backups().lookAgain()));
        return rest(seen.family(), seen, new Rest(verdict, lookAgain), memory);
    }

    /** A repair can go from step to step without a rest, and so without a status. So a loss is reported first. */
    private void take(Step step, Observation seen, ClusterMemory memory) {
        Optional<Verdict> loss = Diagnosis.down(seen.situation());
        if (saysReady(seen.family().cluster()) && loss.isPresent()) {
            report(seen.family(), seen, loss.get(), memory);
        } else {
            actor.take(step, seen, memory);
        }
    }

    /** A deleted cluster that is protected is still repaired, unless its members were deleted with it: they would be removed. */
    private Optional<Verdict> halt(Family family, boolean paused) {
        if (paused) {
            return Optional.of(Verdict.paused());
        }
        return family.cluster().isMarkedForDeletion()
                        && family.seats().stream().anyMatch(EtcdMember::isMarkedForDeletion)
                ? Optional.of(Teardown.refusal())
                : world.safekeeping().halt(family.cluster());
    }

    /** Trouble with the clients' objects must not stand in the way of a repair. */
    private Optional<Verdict> publish(Observation seen, ClusterMemory memory) {
        try {
            publisher.publish(seen, memory);
            return Optional.empty();
        } catch (InvalidInputException e) {
            return Optional.of(Verdict.stalled("NotPublished", Problem.describe(e.problems())));
        } catch (KubernetesClientException e) {
            return Optional.of(ApiErrors.refusalOrThrow(e));
        }
    }

    /** A failure counts as a try: sending it again at once would only stall the member again. */
    private void noteDefragmentation(
            Family family, Step.Defragment done, Connections.Outcome outcome, ClusterMemory memory) {
        memory.defragmented
                .keySet()
                .retainAll(family.machines().stream().map(Names::of).toList());
        memory.defragmented.put(
                done.machine(), new Situation.Defragmented(done.revision(), outcome.at(), outcome.error()));
        if (outcome.error() != null) {
            world.events()
                    .warning(
                            family.cluster(),
                            "DefragmentationFailed",
                            "Machine " + done.machine() + ": " + outcome.error());
        }
    }

    private Optional<Duration> rest(Family family, @Nullable Observation seen, Rest rest, ClusterMemory memory) {
        report(family, seen, rest.verdict(), memory);
        memory.connections.rest();
        return Optional.of(rest.lookAgain());
    }

    /** Without an observation, the risks that were last seen stay. */
    private void report(Family family, @Nullable Observation seen, Verdict verdict, ClusterMemory memory) {
        List<Risk> risks = seen == null
                ? Risk.of(family.cluster().getStatus().conditions())
                : Stream.of(
                                seen.backups().risks().stream(),
                                DataRisks.of(seen.situation()).stream(),
                                Keyring.risk(seen).stream(),
                                inUse.risk(family.cluster()).stream())
                        .flatMap(Function.identity())
                        .toList();
        reporter.report(family, seen, verdict.withRisks(risks), memory);
    }

    private static boolean saysReady(EtcdCluster cluster) {
        return Condition.isTrue(cluster.getStatus().conditions(), Condition.READY);
    }

    private ClusterMemory memoryOf(EtcdCluster cluster) {
        Key key = Key.of(cluster);
        ClusterMemory known = memories.get(key);
        if (known != null && !known.uid.equals(cluster.getMetadata().getUid())) {
            forget(key);
        }
        return memories.computeIfAbsent(key, unused -> new ClusterMemory(cluster, world));
    }

    private void forget(Key key) {
        Optional.ofNullable(memories.remove(key)).ifPresent(memory -> memory.connections.close());
    }
}
