package dev.slipway.kube.hold;

import static java.util.Objects.requireNonNull;

import dev.slipway.api.Key;
import dev.slipway.api.Names;
import dev.slipway.kube.ConfigObjects;
import dev.slipway.kube.Controller;
import dev.slipway.kube.Gate;
import dev.slipway.kube.Store;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;

/** The operator's side of holds. Every namespace is closed until this process leads and has read that namespace's Lease. */
public final class HoldGate implements Gate {
    private static final Duration WHILE_HELD = Duration.ofSeconds(30);

    private final Map<String, NamespaceHold> namespaces = new TreeMap<>();
    private final Context context;

    public interface Leadership {
        /** Without leader election, there must be only one process. */
        Leadership UNCONTESTED = new Leadership() {
            @Override
            public boolean leads() {
                return true;
            }

            @Override
            public boolean stillLeads() {
                return true;
            }
        };

        /** Answers from memory. */
        boolean leads();

        /** Asks the API server, because a process that was frozen has not yet noticed its successor. */
        boolean stillLeads();
    }

    /** A hold that the operator puts on itself. It is asked several times a second, and before the first reconcile. */
    public interface OwnHold {
        Optional<Hold> in(String namespace);
    }

    record Context(
            HoldLease.Operator operator,
            ConfigObjects objects,
            Leadership leadership,
            InstantSource clock,
            List<Store<? extends HasMetadata>> stores,
            List<OwnHold> ownHolds) {}

    public HoldGate(
            Set<String> watched,
            HoldLease.Operator operator,
            ConfigObjects objects,
            Leadership leadership,
            InstantSource clock) {
        context = new Context(
                operator, objects, leadership, clock, new CopyOnWriteArrayList<>(), new CopyOnWriteArrayList<>());
        watched.forEach(namespace -> namespaces.put(namespace, new NamespaceHold(namespace, context)));
    }

    /** Call this before the first {@link #tick}. */
    public void alsoHold(OwnHold reason) {
        context.ownHolds().add(reason);
    }

    /**
     * Call this a few times a second, from one thread, once the caches are full. It may block.
     *
     * @param cached reads a Lease from a watch. That only says when to ask the API server
     */
    public void tick(Function<Key, Optional<Lease>> cached) {
        if (context.leadership().leads()) {
            namespaces.forEach((name, namespace) -> namespace.tick(cached.apply(HoldLease.key(name))));
        }
    }

    public Optional<Hold> holdOn(String namespace) {
        return Optional.ofNullable(namespaces.get(namespace)).flatMap(NamespaceHold::hold);
    }

    /** Also explains a copy that is still labelled although its move's hold has ended. */
    Optional<Hold> holdOn(HasMetadata object) {
        String namespace = Key.of(object).namespace();
        return Names.isArriving(object) && isOpen(namespace)
                ? Optional.of(new Hold(
                        "arriving",
                        Hold.MOVING_IN,
                        null,
                        "this is a copy that an unfinished slipway move has labelled " + Names.ARRIVING
                                + "; run the command again",
                        Instant.EPOCH))
                : holdOn(namespace);
    }

    List<Store<? extends HasMetadata>> stores() {
        return context.stores();
    }

    @Override
    public boolean isAnyOpen() {
        return namespaces.values().stream().anyMatch(NamespaceHold::mayAct);
    }

    @Override
    public boolean isOpen(String namespace) {
        NamespaceHold watched = namespaces.get(namespace);
        return watched == null || watched.activity.isOpen();
    }

    @Override
    public boolean run(String namespace, Runnable work) {
        NamespaceHold watched = namespaces.get(namespace);
        return watched != null && watched.activity.run(() -> false, work);
    }

    @Override
    public Controller guard(Store<? extends HasMetadata> store, Controller controller) {
        context.stores().add(store);
        return key -> {
            AtomicReference<Duration> next = new AtomicReference<>(WHILE_HELD);
            NamespaceHold watched = namespaces.get(key.namespace());
            Optional<? extends HasMetadata> object = store.get(key);
            if (watched != null && object.filter(Names::isArriving).isEmpty()) {
                watched.run(object, () -> next.set(controller.reconcile(key)));
            }
            return requireNonNull(next.get());
        };
    }

    @Override
    public Executor track(Executor executor) {
        return Activity.track(executor);
    }
}
