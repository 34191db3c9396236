package dev.slipway.etcd;

import dev.slipway.api.Condition;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdClusterSpec;
import dev.slipway.api.EtcdMember;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import dev.slipway.api.Names;
import dev.slipway.api.Problem;
import dev.slipway.api.ReadyState;
import dev.slipway.api.Risk;
import dev.slipway.etcd.EtcdConnections.CallResult;
import dev.slipway.etcd.backup.Backups;
import dev.slipway.etcd.machine.DiskSpace;
import dev.slipway.etcd.plan.DataRisks;
import dev.slipway.etcd.plan.EtcdDiagnosis;
import dev.slipway.etcd.plan.EtcdObservation;
import dev.slipway.etcd.plan.EtcdPlan;
import dev.slipway.etcd.plan.EtcdStep;
import dev.slipway.etcd.plan.Ledger;
import dev.slipway.etcd.plan.Wait;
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

public final class EtcdClusterController implements Controller {
    private static final int STEPS_PER_RECONCILE = 12;
    private static final Duration OVERDUE_AFTER = Duration.ofSeconds(30);

    private final EtcdContext context;
    private final Controller external;
    private final Function<EtcdCluster, EtcdClusterResources> resourcesOf;
    private final EtcdCa etcdCa;
    private final LedgerInitializer initializer;
    private final InUseFinalizers inUse;
    private final OrphanCascade cascade;
    private final EtcdDeletion deletion;
    private final MemberOrphaning memberOrphaning;
    private final EtcdObserver observer;

    private final ClientEndpoints endpoints;
    private final EtcdReporter reporter;
    private final Map<Key, EtcdControllerState> memories = new ConcurrentHashMap<>();

    /** @param external reconciles the EtcdClusters whose membership is External */
    public EtcdClusterController(EtcdContext context, Controller external) {
        this.context = context;
        this.external = external;
        this.resourcesOf = EtcdClusterResources.finder(context);
        this.etcdCa = new EtcdCa(context);
        this.initializer = new LedgerInitializer(context, etcdCa);
        this.inUse = new InUseFinalizers(context);
        this.cascade = new OrphanCascade(context.objects(), context.clock());
        this.deletion = new EtcdDeletion(context, inUse, cascade);
        this.memberOrphaning = new MemberOrphaning(context);
        this.observer = new EtcdObserver(context);

        this.endpoints = new ClientEndpoints(context);
        this.reporter = new EtcdReporter(context);
        context.clouds().servers().addNeeds(new HostNeeds(context, resourcesOf)::in);
        context.clusters().onChange(cluster -> {
            if (context.clusters().get(Key.of(cluster)).isEmpty()) {
                forget(Key.of(cluster));
            }
        });
    }

    @Override
    public Duration reconcile(Key key) {
        for (int steps = 0; steps < STEPS_PER_RECONCILE; steps++) {
            EtcdCluster cluster = context.clusters().get(key).orElse(null);
            if (cluster == null || (cluster.isMarkedForDeletion() && !cluster.hasFinalizer(Names.ETCD_FINALIZER))) {
                forget(key);
                return Wait.SETTLED;
            }
            if (cluster.getSpec().membershipOrDefault() == EtcdClusterSpec.Membership.EXTERNAL) {
                return external.reconcile(key);
            }
            Optional<Duration> wait = step(resourcesOf.apply(cluster), memoryOf(cluster));
            if (wait.isPresent()) {
                return wait.get();
            }
        }
        return Duration.ofMillis(100);
    }

    /** Returns how long to wait, or nothing after a write. */
    private Optional<Duration> step(EtcdClusterResources resources, EtcdControllerState memory) {
        try {
            return prepare(resources, memory);
        } catch (InvalidInputException e) {
            return reportAndWait(resources, null, new Wait(ReadyState.invalid(e.problems()), Wait.SETTLED), memory);
        } catch (KubernetesClientException e) {
            return reportAndWait(resources, null, new Wait(ApiErrors.refusalOrThrow(e), Wait.SETTLED), memory);
        }
    }

    private Optional<Duration> prepare(EtcdClusterResources resources, EtcdControllerState memory) {
        EtcdCluster cluster = resources.cluster();
        boolean paused = Names.isSet(cluster, Names.PAUSED);
        cascade.prepare(cluster);
        Optional<ReadyState> orphaning = Optional.empty();
        if (!paused) {
            if (deletion.isDue(resources)) {
                return deletion.advance(resources).flatMap(waiting -> reportAndWait(resources, null, waiting, memory));
            }
            orphaning = memberOrphaning.advance(resources);
            if (inUse.keep(resources, deletion.isProtected(resources))) {
                return Optional.empty();
            }
        }
        EtcdInstances instances = EtcdInstances.take(context, resources);
        Optional<ReadyState> halt = orphaning.or(() -> halt(resources, paused));
        if (halt.isEmpty() && initializer.adopt(cluster, instances)) {
            return Optional.empty();
        }
        halt = halt.or(() -> instances.stall(cluster));
        Ledger ledger = Ledger.of(cluster).orElse(null);
        if (ledger == null || (halt.isPresent() && ledger.authority() == null)) {
            return halt.or(() -> initializer.openLedger(resources, instances))
                    .flatMap(readyState ->
                            reportAndWait(resources, null, new Wait(readyState, Duration.ofSeconds(1)), memory));
        }
        if (initializer.pinKeys(resources, ledger, memory)) {
            return Optional.empty();
        }
        EtcdCa.Keys keys = etcdCa.keys(cluster, ledger, memory);
        ReconcileInput input =
                observer.observe(resources, ledger, keys, instances, memory).orElse(null);
        if (input == null) {
            if (saysReady(cluster) && memory.connections.busyFor().compareTo(OVERDUE_AFTER) > 0) {
                String message = "the members have not been checked for 30 s, because a call to etcd has not ended";
                report(resources, null, ReadyState.overdue(message), memory);
            }
            return Optional.of(Wait.SETTLED);
        }
        Backups.Report backups = new EtcdActor(context, input, memory).reconcileBackups();
        return advance(input.withBackups(backups), halt.orElse(null), paused, memory);
    }

    private Optional<Duration> advance(
            ReconcileInput input, @Nullable ReadyState halt, boolean paused, EtcdControllerState memory) {
        CallResult lastCall = memory.connections.takeCallResult().orElse(null);
        if (lastCall != null && lastCall.call() instanceof EtcdStep.Defragment done) {
            noteDefragmentation(input.resources(), done, lastCall, memory);
            return Optional.empty();
        }
        Optional<ReadyState> unpublished = paused ? Optional.empty() : publish(input, memory);
        EtcdPlan plan = halt == null
                ? memory.refusals.plan(
                        input.observation(),
                        lastCall == null ? null : lastCall.call(),
                        lastCall == null ? null : lastCall.error())
                : new Wait(halt, Wait.SETTLED);
        if (plan instanceof EtcdStep step) {
            take(step, input, memory);
            return Optional.empty();
        }
        if (halt == null) {
            new EtcdActor(context, input, memory).pruneRevisions();
        }
        Wait planned = (Wait) plan;
        ReadyState readyState = planned.readyState().state() != ReadyState.State.READY
                ? planned.readyState()
                : input.resources().cluster().isMarkedForDeletion()
                        ? deletion.refusal(input.resources())
                        : unpublished.orElse(planned.readyState());
        Duration recheckAfter =
                Collections.min(List.of(planned.recheckAfter(), input.backups().recheckAfter()));
        return reportAndWait(input.resources(), input, new Wait(readyState, recheckAfter), memory);
    }

    /** A repair can run step after step without writing a status, so a member that is down is reported first. */
    private void take(EtcdStep step, ReconcileInput input, EtcdControllerState memory) {
        Optional<ReadyState> loss = EtcdDiagnosis.down(input.observation());
        if (saysReady(input.resources().cluster()) && loss.isPresent()) {
            report(input.resources(), input, loss.get(), memory);
        } else {
            new EtcdActor(context, input, memory).take(step);
        }
    }

    /** A deleted but protected cluster is still repaired, unless that would remove its deleted EtcdMembers. */
    private Optional<ReadyState> halt(EtcdClusterResources resources, boolean paused) {
        if (paused) {
            return Optional.of(ReadyState.paused());
        }
        return resources.cluster().isMarkedForDeletion()
                        && resources.members().stream().anyMatch(EtcdMember::isMarkedForDeletion)
                ? Optional.of(deletion.refusal(resources))
                : context.backupHooks().halt(resources.cluster());
    }

    /** A problem with the client Secret or the Service must not hold up a repair. */
    private Optional<ReadyState> publish(ReconcileInput input, EtcdControllerState memory) {
        try {
            endpoints.publish(input, memory);
            return Optional.empty();
        } catch (InvalidInputException e) {
            return Optional.of(ReadyState.stalled("NotPublished", Problem.describe(e.problems())));
        } catch (KubernetesClientException e) {
            return Optional.of(ApiErrors.refusalOrThrow(e));
        }
    }

    /** A failure is recorded too, because trying again at once would only block the member again. */
    private void noteDefragmentation(
            EtcdClusterResources resources, EtcdStep.Defragment done, CallResult result, EtcdControllerState memory) {
        memory.defragmented
                .keySet()
                .retainAll(resources.machines().stream().map(Names::of).toList());
        memory.defragmented.put(
                done.machine(), new EtcdObservation.Defragmented(done.revision(), result.at(), result.error()));
        if (result.error() != null) {
            String message = "Machine " + done.machine() + ": " + result.error();
            context.events().warning(resources.cluster(), "DefragmentationFailed", message);
        }
    }

    private Optional<Duration> reportAndWait(
            EtcdClusterResources resources, @Nullable ReconcileInput input, Wait wait, EtcdControllerState memory) {
        report(resources, input, wait.readyState(), memory);
        memory.connections.markSurveyUsed();
        return Optional.of(wait.recheckAfter());
    }

    /** If the members could not be asked, the last risks stay in the status. */
    private void report(
            EtcdClusterResources resources,
            @Nullable ReconcileInput input,
            ReadyState readyState,
            EtcdControllerState memory) {
        List<Risk> risks = input == null
                ? Risk.of(resources.cluster().getStatus().conditions())
                : Stream.of(
                                input.backups().risks().stream(),
                                DataRisks.of(input.observation()).stream(),
                                DiskSpace.risk(
                                        input.templates(), input.observation().machines())
                                        .stream(),
                                EtcdCa.risk(input).stream(),
                                inUse.risk(resources.cluster()).stream())
                        .flatMap(Function.identity())
                        .toList();
        reporter.report(resources, input, readyState.withRisks(risks), memory);
    }

    private static boolean saysReady(EtcdCluster cluster) {
        return Condition.isTrue(cluster.getStatus().conditions(), Condition.READY);
    }

    private EtcdControllerState memoryOf(EtcdCluster cluster) {
        Key key = Key.of(cluster);
        EtcdControllerState known = memories.get(key);
        if (known != null && !known.uid.equals(cluster.getMetadata().getUid())) {
            forget(key);
        }
        return memories.computeIfAbsent(key, unused -> new EtcdControllerState(cluster, context));
    }

    private void forget(Key key) {
        Optional.ofNullable(memories.remove(key)).ifPresent(memory -> memory.connections.close());
    }
}
