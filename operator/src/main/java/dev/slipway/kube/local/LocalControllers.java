package dev.slipway.kube.local;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.api.Key;
import dev.slipway.api.ReadyState;
import dev.slipway.kube.Controller;
import dev.slipway.kube.Json;
import dev.slipway.kube.MergePatch;
import dev.slipway.kube.Store;
import dev.slipway.kube.runtime.ConditionsPatch;
import dev.slipway.kube.runtime.ReconcileRunner;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Runs controllers on {@link LocalObjects}, as java-operator-sdk runs them on an API server. */
public final class LocalControllers {
    private static final Duration WHILE_SKIPPED = Duration.ofSeconds(1);

    private final LocalObjects objects;
    private final Predicate<HasMetadata> actsOn;
    private final Executor reconciles;
    private final InstantSource clock;
    private final Map<Store<?>, Controller> controllers = new ConcurrentHashMap<>();
    private final List<LocalStore<?>> stores = new ArrayList<>();
    private final List<WorkQueue> queues = new ArrayList<>();

    /** @param actsOn the objects to reconcile. The controllers can read the others too. */
    public LocalControllers(
            LocalObjects objects, Predicate<HasMetadata> actsOn, Executor reconciles, InstantSource clock) {
        this.objects = objects;
        this.actsOn = actsOn;
        this.reconciles = reconciles;
        this.clock = clock;
    }

    /** Watches a kind. Give its controller to {@link #run} before {@link #start}. */
    public <T extends HasMetadata> Store<T> watch(Class<T> type, @Nullable String finalizer) {
        Kind<T> kind = new Kind<>(type, finalizer);
        stores.add(kind.store);
        queues.add(kind.queue);
        return kind.store;
    }

    public void run(Store<?> store, Controller controller) {
        controllers.put(store, controller);
    }

    /** @param watches an executor with one thread, on which the stores' listeners are called */
    public void start(Executor watches) {
        stores.forEach(store -> store.watch(watches));
    }

    /** Starts the reconciles that are due. Call it many times a second. */
    public void tick() {
        queues.forEach(WorkQueue::tick);
    }

    private final class Kind<T extends HasMetadata> {
        private final @Nullable String finalizer;
        private final WorkQueue queue;
        private final LocalStore<T> store;

        Kind(Class<T> type, @Nullable String finalizer) {
            this.finalizer = finalizer;
            ReconcileRunner runner =
                    new ReconcileRunner(HasMetadata.getKind(type), clock, this::isWanted, this::report);
            queue = new WorkQueue(reconciles, clock, this::isWanted, key -> runner.run(key, this::reconcile));
            store = new LocalStore<>(objects, type, queue::wake);
        }

        /** As in the SDK, a deleted object is reconciled only while it has the controller's finalizer. */
        private boolean isWanted(Key key) {
            return store.get(key)
                    .filter(object ->
                            !object.isMarkedForDeletion() || (finalizer != null && object.hasFinalizer(finalizer)))
                    .isPresent();
        }

        private Duration reconcile(Key key) {
            T object = store.get(key).orElse(null);
            if (object == null || !isWanted(key) || !actsOn.test(object)) {
                return WHILE_SKIPPED;
            }
            if (finalizer != null && !object.isMarkedForDeletion() && !object.hasFinalizer(finalizer)) {
                store.patch(object, new MergePatch().addFinalizer(object, finalizer));
            }
            return requireNonNull(controllers.get(store)).reconcile(key);
        }

        private void report(Key key, ReadyState state) {
            store.get(key)
                    .ifPresent(object -> ConditionsPatch.of(object, state, clock.instant())
                            .flatMap(patch -> Json.read(patch, JsonNode.class))
                            .ifPresent(patch -> store.writeStatus(
                                    object,
                                    MergePatch.apply(Json.tree(object), patch).path("status"))));
        }
    }
}
