package dev.slipway.machine.direct;

import static java.util.Objects.requireNonNull;

import dev.slipway.api.HandoffStatus;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.bootstrap.HandoffAccess;
import dev.slipway.bootstrap.console.HandoffReport;
import dev.slipway.cloud.connection.Clouds;
import dev.slipway.handoff.HandoffChannel;
import dev.slipway.handoff.Handoffs;
import dev.slipway.kube.ConfigObjects;
import dev.slipway.kube.Store;
import dev.slipway.machine.act.ConsoleReader;
import dev.slipway.machine.record.HandoffRecord;
import dev.slipway.machine.record.LaunchRecord;
import dev.slipway.nodeclass.RevisionStore;
import dev.slipway.pki.CertificateAuthority;
import dev.slipway.pki.DerivedCertificate;
import dev.slipway.route.Route;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Fetches claims from machines and delivers their replies. A machine is trusted only with the key that its provider's
 * console shows, and it trusts only a key that is derived from its revision's secret.
 */
public final class DirectHandoffs implements HandoffChannel {
    /** A control plane has at most seven machines, each with two calls, and none waits behind another. */
    private static final int THREADS = 14;

    private final Store<Machine> machines;
    private final RevisionStore revisions;
    private final Clouds clouds;
    private final ConfigObjects objects;
    private final Route route;
    private final Executor executor;
    private final InstantSource clock;
    private final Attendance attendance;
    private final Map<Key, DirectHandoff> handoffs = new ConcurrentHashMap<>();
    private final List<Consumer<Key>> listeners = new CopyOnWriteArrayList<>();

    public DirectHandoffs(
            Store<Machine> machines,
            RevisionStore revisions,
            Clouds clouds,
            ConfigObjects objects,
            Route route,
            Clouds.ExecutorFactory executors,
            InstantSource clock) {
        this.machines = machines;
        this.revisions = revisions;
        this.clouds = clouds;
        this.objects = objects;
        this.route = route;
        this.executor = executors.open("handoff", THREADS);
        this.clock = clock;
        this.attendance = new Attendance(clock);
    }

    /** Starts the calls that are due, and never blocks. One thread calls it, at least once a second. */
    public void tick() {
        attendance.since();
        for (Machine machine : machines.all()) {
            LaunchRecord.readable(machine)
                    .filter(launch -> launch.hasOpenHandoff() && launch.instance() != null && launch.failure() == null)
                    .filter(launch -> !machine.isMarkedForDeletion())
                    .ifPresent(launch -> advance(machine, launch));
        }
    }

    private void advance(Machine machine, LaunchRecord launch) {
        Key name = launch.handoffName();
        HandoffRecord record = requireNonNull(launch.handoff());
        DirectHandoff handoff = handoffs.computeIfAbsent(name, unused -> new DirectHandoff(clock));
        Instant now = clock.instant();
        Runnable wake = () -> listeners.forEach(listener -> listener.accept(name));
        boolean delivers = record.state() == HandoffStatus.State.ANSWERED && !handoff.isReceived();
        // A machine that does not take its reply may have it already, and then only its console says so.
        boolean needsConsole = handoff.shownKey().isEmpty()
                ? delivers || record.state() == HandoffStatus.State.OPEN
                : delivers && handoff.delivery.state().error() != null;
        if (needsConsole && handoff.mayReadConsole(now)) {
            handoff.console.start(executor, () -> readConsole(launch), wake);
        }
        String key = handoff.shownKey().orElse(null);
        String address = machine.getStatus().internalAddress().orElse(null);
        if (key == null || address == null) {
            return;
        }
        if (record.state() == HandoffStatus.State.OPEN) {
            Supplier<String> fetch = () -> client(launch, address, key).fetchClaim();
            handoff.connectIfDue(handoff.claim, now, call -> call.start(executor, fetch, wake));
        } else if (delivers) {
            Supplier<Boolean> deliver = () -> deliver(launch, address, key);
            handoff.connectIfDue(handoff.delivery, now, call -> call.start(executor, deliver, wake));
        }
    }

    private HandoffReport readConsole(LaunchRecord launch) {
        return HandoffReport.parse(
                ConsoleReader.read(launch, clouds), launch.handoffName().name());
    }

    private boolean deliver(LaunchRecord launch, String address, String key) {
        Key name = launch.handoffName();
        client(launch, address, key).deliver(Handoffs.reply(objects, name).orElseThrow(() -> missing(name)));
        return true;
    }

    private ListenerClient client(LaunchRecord launch, String address, String key) {
        Key name = launch.handoffName();
        Key revision = name.sibling(requireNonNull(launch.request()).revision());
        byte[] secret =
                revisions.load(revision).orElseThrow(() -> missing(revision)).key();
        return new ListenerClient(route, address, key, ownKey(name, secret));
    }

    private static IllegalStateException missing(Key secret) {
        return new IllegalStateException("Secret " + secret + " does not exist");
    }

    private static CertificateAuthority.Pair ownKey(Key handoff, byte[] secret) {
        return DerivedCertificate.of(secret, handoff.name());
    }

    @Override
    public HandoffAccess access(Key handoff, byte[] key) {
        return HandoffAccess.direct(ownKey(handoff, key).certificate(), handoff);
    }

    @Override
    public void open(Key handoff, Machine machine, byte[] key, Instant expiry) {}

    @Override
    public Optional<Handoffs.Written> written(Key name) {
        return Optional.of(handoffs.getOrDefault(name, new DirectHandoff(clock)).written());
    }

    @Override
    public void close(Key handoff, Runnable deleteSecrets) {
        deleteSecrets.run();
        handoffs.remove(handoff);
    }

    @Override
    public void onChange(Consumer<Key> listener) {
        listeners.add(listener);
    }

    @Override
    public Instant attendedSince() {
        return attendance.since();
    }
}
