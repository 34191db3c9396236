package dev.slipway.kube.hold;

import dev.slipway.api.Cluster;
import dev.slipway.api.Condition;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.Key;
import dev.slipway.api.MachineSet;
import dev.slipway.api.Names;
import dev.slipway.api.ReadyState;
import dev.slipway.kube.ApiErrors;
import dev.slipway.kube.MergePatch;
import dev.slipway.kube.StaleException;
import dev.slipway.kube.Store;
import dev.slipway.kube.runtime.ConditionsPatch;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.function.BiConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Does for a held namespace's objects what their controllers cannot: it shows a hold that lasts, and lets go of the
 * leftovers of a move.
 *
 * @param report writes a Ready state into an object's status
 */
public record HoldReporter(HoldGate gate, BiConsumer<HasMetadata, ReadyState> report, InstantSource clock) {
    private static final Logger log = LoggerFactory.getLogger(HoldReporter.class);

    /** Most holds end within seconds, and would otherwise make every object flicker. */
    private static final Duration SHOW_AFTER = Duration.ofMinutes(1);

    /** Call this every few seconds. It may block. */
    public void refresh() {
        gate.stores().forEach(this::refresh);
    }

    private <T extends HasMetadata> void refresh(Store<T> store) {
        for (T object : store.all()) {
            gate.holdOn(object).ifPresent(hold -> {
                if (object.isMarkedForDeletion()) {
                    if (hold.isFor(Hold.MOVED_AWAY)) {
                        letGo(store, object);
                    }
                } else if (shows(object, hold)) {
                    String message = "the operator does nothing here: " + hold.message();
                    // A Cluster would take its EtcdCluster's stall for its own, even after the hold.
                    report.accept(
                            object,
                            Names.annotation(object, Names.PARENT) == null
                                    ? ReadyState.stalled("Held", message)
                                    : ReadyState.overdue(message));
                }
            });
        }
    }

    /** Controllers read the conditions of Machines, Hosts and an EtcdCluster that is not Ready, so those stay. */
    private boolean shows(HasMetadata object, Hold hold) {
        Instant limit = clock.instant().minus(SHOW_AFTER);
        boolean lasts = hold.since().isBefore(limit)
                && Instant.parse(object.getMetadata().getCreationTimestamp()).isBefore(limit);
        if (!lasts && !hold.isFor(Hold.MOVED_AWAY)) {
            return false;
        }
        List<Condition> conditions = ConditionsPatch.conditionsOf(object);
        return conditions.isEmpty()
                || (lasts
                        && (object instanceof Cluster
                                || object instanceof MachineSet
                                || (object instanceof EtcdCluster && Condition.isTrue(conditions, Condition.READY))));
    }

    /** GitOps may apply the manifests here again, and prune them later. They stand for no machine. */
    private static <T extends HasMetadata> void letGo(Store<T> store, T object) {
        object.getFinalizers().stream()
                .filter(name -> name.startsWith(Names.GROUP + "/"))
                .findFirst()
                .ifPresent(finalizer -> {
                    try {
                        store.patch(object, new MergePatch().removeFinalizer(object, finalizer));
                    } catch (StaleException e) {
                        log.debug("{} {} has changed", object.getKind(), Key.of(object));
                    } catch (KubernetesClientException e) {
                        log.warn(
                                "{} {} keeps its finalizer: {}",
                                object.getKind(),
                                Key.of(object),
                                ApiErrors.describe(e));
                    }
                });
    }
}
