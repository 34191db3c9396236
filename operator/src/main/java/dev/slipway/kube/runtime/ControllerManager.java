package dev.slipway.kube.runtime;

import static java.util.Objects.requireNonNull;

import dev.slipway.api.Condition;
import dev.slipway.api.EtcdRestore;
import dev.slipway.api.Key;
import dev.slipway.api.Names;
import dev.slipway.api.ReadyState;
import dev.slipway.kube.Controller;
import dev.slipway.kube.Events;
import dev.slipway.kube.StaleException;
import dev.slipway.kube.Store;
import dev.slipway.kube.cache.WatchProbe;
import dev.slipway.kube.client.Clients;
import dev.slipway.kube.client.LenientDeserializer;
import dev.slipway.kube.hold.HoldGate;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.javaoperatorsdk.operator.Operator;
import io.javaoperatorsdk.operator.api.config.Cloner;
import io.javaoperatorsdk.operator.processing.retry.GenericRetry;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the controllers on java-operator-sdk: watches, work queue, retries and leader election. */
public final class ControllerManager {
    private static final Logger log = LoggerFactory.getLogger(ControllerManager.class);
    private static final Duration WHILE_UNREADABLE = Duration.ofMinutes(10);

    private final KubernetesClient client;
    private final Set<String> namespaces;
    private final WatchProbe probe;
    private final MeterRegistry meters;
    private final Events events;
    private final Operator operator;
    private final @Nullable LeaderElection election;
    private final Map<Store<?>, Controller> controllers = new ConcurrentHashMap<>();
    private final List<SdkStore<?>> stores = new ArrayList<>();
    private final List<Runnable> overdueChecks = new ArrayList<>();
    private volatile boolean started;

    /** @param leaseNamespace null to run without leader election */
    public ControllerManager(
            KubernetesClient client,
            Set<String> namespaces,
            String leaseName,
            @Nullable String leaseNamespace,
            WatchProbe probe,
            MeterRegistry meters,
            Events events) {
        // The SDK would describe each event to a logging context that no log format shows.
        System.setProperty("JAVA_OPERATOR_SDK_USE_MDC", "false");
        this.client = client;
        this.namespaces = namespaces;
        this.probe = probe;
        this.meters = meters;
        this.events = events;
        WorkQueues queues = new WorkQueues();
        LeaderElection election = leaseNamespace == null ? null : new LeaderElection(client, leaseNamespace, leaseName);
        this.election = election;
        this.operator = new Operator(settings -> {
            settings.withKubernetesClient(client)
                    .withCloseClientOnStop(false)
                    .withExecutorService(queues)
                    .withMetrics(queues)
                    .withUseSSAToPatchPrimaryResource(false)
                    .withReconciliationTerminationTimeout(Duration.ofSeconds(5))
                    .withResourceCloner(new SharingCloner(client.getKubernetesSerialization()));
            if (election != null) {
                settings.withLeaderElectionConfiguration(election.configuration());
            }
        });
    }

    /** Watches a kind. Give its controller to {@link #run} before {@link #start}. */
    public <T extends HasMetadata> Store<T> watch(
            Class<T> type, SdkReconciler<T> reconciler, @Nullable String finalizer) {
        SdkStore<T> store = new SdkStore<>(client, type);
        stores.add(store);
        String kind = HasMetadata.getKind(type);
        Timer timer = Timer.builder("slipway.reconciles").tag("kind", kind).register(meters);
        ReconcileRunner runner = new ReconcileRunner(
                kind,
                InstantSource.system(),
                key -> store.get(key)
                        .filter(object -> !object.isMarkedForDeletion())
                        .isPresent(),
                (key, readyState) -> store.get(key).ifPresent(object -> report(object, readyState)));
        probe.add(runner::problem);
        overdueChecks.add(() -> runner.overdue().forEach(key -> store.get(key).ifPresent(this::reportOverdue)));
        reconciler.bind(store, key -> timer.record(() -> runner.run(key, unused -> reconcile(store, key))));
        operator.register(reconciler, settings -> {
            settings.withName(kind.toLowerCase(Locale.ROOT))
                    .settingNamespaces(namespaces)
                    .withGenerationAware(false)
                    .withInformerListLimit(Clients.PAGE)
                    .withRetry(new GenericRetry()
                            .setInitialInterval(500)
                            .setMaxInterval(30_000)
                            .withoutMaxAttempts())
                    .withGenericFilter(object -> {
                        store.changed(object);
                        return true;
                    });
            if (finalizer != null) {
                settings.withFinalizer(finalizer);
            }
        });
        namespaces.forEach(namespace -> probe.add(type, namespace, name -> store.get(new Key(namespace, name))));
        return store;
    }

    public void run(Store<?> store, Controller controller) {
        controllers.put(store, controller);
    }

    /** Returns once every cache is full. */
    public void start() {
        operator.start();
        stores.forEach(SdkStore::markFilled);
        started = true;
    }

    /** Call this every few seconds, on a thread that no reconcile can hold up. */
    public void reportOverdue() {
        overdueChecks.forEach(Runnable::run);
    }

    public HoldGate.Leadership leadership() {
        return election == null ? HoldGate.Leadership.UNCONTESTED : election;
    }

    public void stop() {
        if (election == null) {
            operator.stop();
        } else {
            election.resignAfter(operator::stop);
        }
    }

    private <T extends HasMetadata> Duration reconcile(Store<T> store, Key key) {
        // The SDK starts each controller as soon as its own cache is full, but controllers read each other's.
        if (!started) {
            return ReconcileRunner.SOON;
        }
        T unreadable = store.get(key).filter(LenientDeserializer::mustStall).orElse(null);
        if (unreadable == null) {
            return requireNonNull(controllers.get(store)).reconcile(key);
        }
        LenientDeserializer.stall(unreadable, Instant.now()).ifPresent(patch -> patchStatus(unreadable, patch));
        return WHILE_UNREADABLE;
    }

    /** Workers are left out, because when their queue is behind, thousands of status writes would only delay it further. */
    private void reportOverdue(HasMetadata object) {
        // A finished restore stays Ready for good, and nothing would set its condition back.
        if (!WorkQueues.isForWorkers(object)
                && !(object instanceof EtcdRestore)
                && Condition.isTrue(ConditionsPatch.conditionsOf(object), Condition.READY)) {
            String why = "the operator's check is more than a minute late; see its log and its CPU limit";
            report(object, ReadyState.overdue(why));
        }
    }

    /** Writes a Ready state that does not come from the object's own controller, if it is new. */
    public void report(HasMetadata object, ReadyState readyState) {
        try {
            ConditionsPatch.of(object, readyState, Instant.now()).ifPresent(patch -> {
                patchStatus(object, patch);
                events.warning(object, readyState.reason(), readyState.message());
            });
        } catch (StaleException | KubernetesClientException e) {
            log.warn(
                    "{} {} is {}, but its status could not be written",
                    object.getKind(),
                    Key.of(object),
                    readyState.reason());
        }
    }

    private void patchStatus(HasMetadata object, String patch) {
        StaleException.guard(() ->
                client.resource(object).subresource("status").patch(PatchContext.of(PatchType.JSON_MERGE), patch));
    }

    /** Controllers never change a cached object, so copying it for each reconcile would only cost time. */
    private record SharingCloner(KubernetesSerialization serialization) implements Cloner {
        @Override
        public <R extends HasMetadata> R clone(R object) {
            // The SDK itself changes an object when it adds the finalizer.
            return object.getFinalizers().stream().anyMatch(name -> name.startsWith(Names.GROUP))
                    ? object
                    : serialization.clone(object);
        }
    }
}
