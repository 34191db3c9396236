package dev.slipway.cli.local;

import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.cli.operator.Platform;
import dev.slipway.cli.operator.Threads;
import dev.slipway.cloud.connection.Clouds;
import dev.slipway.handoff.Handoffs;
import dev.slipway.kube.Controller;
import dev.slipway.kube.Events;
import dev.slipway.kube.Store;
import dev.slipway.kube.local.LocalControllers;
import dev.slipway.kube.local.LocalObjects;
import dev.slipway.machine.direct.DirectHandoffs;
import dev.slipway.nodeclass.RevisionStore;
import dev.slipway.route.Route;
import dev.slipway.target.EmptyCluster;
import dev.slipway.target.Target;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.time.Duration;
import java.time.InstantSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the controllers with no API server. Events go to the log, and metrics nowhere. */
record LocalPlatform(LocalObjects objects, LocalControllers controllers, Threads threads, Route route)
        implements Platform, Events {
    private static final Logger log = LoggerFactory.getLogger(LocalPlatform.class);

    @Override
    public <T extends HasMetadata> Store<T> watch(Class<T> type, @Nullable String finalizer) {
        return controllers.watch(type, finalizer);
    }

    @Override
    public void run(Store<?> store, Controller controller) {
        controllers.run(store, controller);
    }

    @Override
    public Target home() {
        return EmptyCluster.target(threads.executor("target", 2));
    }

    @Override
    public Handoffs handoffs(Target home, Store<Machine> machines, RevisionStore revisions, Clouds clouds) {
        var direct = new DirectHandoffs(machines, revisions, clouds, objects, route, threads::executor, clock());
        threads.repeat("handoffs", Duration.ofMillis(250), direct::tick);
        return new Handoffs(direct, objects);
    }

    @Override
    public Events events() {
        return this;
    }

    @Override
    public InstantSource clock() {
        return InstantSource.system();
    }

    @Override
    public MeterRegistry meters() {
        return new CompositeMeterRegistry();
    }

    @Override
    public void normal(HasMetadata object, String reason, String message) {
        log.info("{} {}: {}: {}", object.getKind(), Key.of(object), reason, message);
    }

    @Override
    public void warning(HasMetadata object, String reason, String message) {
        log.warn("{} {}: {}: {}", object.getKind(), Key.of(object), reason, message);
    }
}
