package dev.slipway.cli.operator;

import dev.slipway.api.Machine;
import dev.slipway.cloud.connection.Clouds;
import dev.slipway.handoff.Handoffs;
import dev.slipway.kube.ConfigObjects;
import dev.slipway.kube.Controller;
import dev.slipway.kube.Events;
import dev.slipway.kube.Gate;
import dev.slipway.kube.Store;
import dev.slipway.nodeclass.RevisionStore;
import dev.slipway.route.Route;
import dev.slipway.target.Target;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.InstantSource;
import org.jspecify.annotations.Nullable;

/** What the controllers run on: an API server, or a directory on the user's computer. */
public interface Platform {
    /** @param finalizer is added to each object before its first reconcile */
    <T extends HasMetadata> Store<T> watch(Class<T> type, @Nullable String finalizer);

    void run(Store<?> store, Controller controller);

    /** Connects to the cluster that workers without a {@code clusterName} join. */
    Target home();

    Handoffs handoffs(Target home, Store<Machine> machines, RevisionStore revisions, Clouds clouds);

    /** How machines, Hosts and their clusters are reached. */
    Route route();

    ConfigObjects objects();

    Events events();

    InstantSource clock();

    /** Only an operator that other commands can reach is ever held. */
    default Gate gate() {
        return Gate.OPEN;
    }

    Threads threads();

    MeterRegistry meters();
}
