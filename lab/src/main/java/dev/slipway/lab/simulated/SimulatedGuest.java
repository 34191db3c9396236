package dev.slipway.lab.simulated;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.lab.core.Guest;
import dev.slipway.lab.core.Instance;
import dev.slipway.lab.core.Timers;
import dev.slipway.lab.fault.FaultKind;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Power, reboots and partitions of a simulated instance. Other threads only set wishes; its worker carries them out. */
final class SimulatedGuest implements Guest {
    private static final Logger LOG = LoggerFactory.getLogger(SimulatedGuest.class);
    private static final Duration REBOOT = Duration.ofSeconds(2);
    private static final Duration POLL = Duration.ofSeconds(1);
    private static final Duration POLL_BESIDE_WATCH = Duration.ofSeconds(30);
    private static final Duration MAX_BACKOFF = Duration.ofSeconds(7);

    private final Instance instance;
    private final ClusterWatch watch;
    private final Duration leasePeriod;
    private final Console console = new Console();
    private final Worker worker;
    private final ClusterWatch.Subscription changes;
    private volatile @Nullable Boot boot;
    private volatile boolean destroyed;
    private final Queue<Runnable> whenOff = new ConcurrentLinkedQueue<>();

    // Only the worker touches these.
    private @Nullable Handoff handoff;
    private boolean withoutKubelet;
    private @Nullable Disk disk;
    private @Nullable Kubelet kubelet;
    private @Nullable Boot kubeletBoot;
    private int failures;

    private record Boot(String id, Instant upAt) {
        static Boot after(Duration delay) {
            return new Boot(UUID.randomUUID().toString(), Instant.now().plus(delay));
        }
    }

    SimulatedGuest(Instance instance, ClusterWatch watch, Timers pool, Duration leasePeriod) {
        this.instance = instance;
        this.watch = watch;
        this.leasePeriod = leasePeriod;
        this.worker = new Worker(pool, this::step);
        this.changes = watch.subscribe(worker::wake);
    }

    @Override
    public void powerOn(Runnable onShutdown) {
        console.print("Booting simulated instance " + instance.id());
        boot = Boot.after(Duration.ZERO);
        worker.wake();
    }

    /** Confirmed by the worker, so that no request is still under way once the instance is off. */
    @Override
    public void powerOff(Runnable done) {
        boot = null;
        whenOff.add(done);
        worker.wake();
    }

    @Override
    public void destroy(Runnable whenGone) {
        destroyed = true;
        powerOff(whenGone);
    }

    @Override
    public void reboot() {
        console.print("Rebooting");
        boot = Boot.after(REBOOT);
        worker.wake();
    }

    @Override
    public void faultsChanged() {
        worker.wake();
    }

    @Override
    public byte[] console() {
        return console.text().getBytes(UTF_8);
    }

    private Optional<Duration> step() {
        Boot current = boot;
        if (current == null || instance.suffers(FaultKind.PARTITION)) {
            goSilent(current == null);
            return Optional.empty();
        }
        if (current.upAt().isAfter(Instant.now())) {
            return Optional.of(Duration.between(Instant.now(), current.upAt()).plusMillis(1));
        }
        try {
            Duration next = work(current);
            failures = 0;
            return Optional.of(next);
        } catch (BootFailure | GeneralSecurityException e) {
            LOG.warn("{} cannot boot: {}", instance.id(), e.getMessage());
            console.print("boot failed: " + e.getMessage());
            return Optional.empty();
        } catch (IOException e) {
            console.print("kubelet: " + e.getMessage());
            Optional.ofNullable(kubelet).ifPresent(Kubelet::lostContact);
            Duration backoff = Duration.ofMillis(200L << Math.min(failures++, 10));
            return Optional.of(Collections.min(List.of(backoff, MAX_BACKOFF)));
        }
    }

    private void goSilent(boolean off) {
        Optional.ofNullable(disk).ifPresent(Disk::disconnect);
        Optional.ofNullable(kubelet).ifPresent(Kubelet::lostContact);
        if (off && destroyed) {
            changes.cancel();
            disk = null;
            kubelet = null;
        }
        while (off && !whenOff.isEmpty()) {
            whenOff.remove().run();
        }
    }

    private Duration work(Boot current) throws BootFailure, GeneralSecurityException, IOException {
        if (disk == null && !withoutKubelet) {
            setUp();
        }
        if (disk == null) {
            return withoutKubelet ? Duration.ofDays(1) : POLL;
        }
        Optional<ApiConnection> api = disk.connectAsNode();
        if (api.isEmpty()) {
            return watch.isWatching() ? POLL_BESIDE_WATCH : POLL;
        }
        if (kubelet == null || !current.equals(kubeletBoot)) {
            kubelet = new Kubelet(
                    api.get(), new NodeDocuments(instance, disk.settings(), current.id()), console, leasePeriod);
            kubeletBoot = current;
        }
        kubelet.register();
        disk.requestServingCertificate(api.get(), instance.address());
        return kubelet.sync(watch.podsOn(disk.settings().nodeName()));
    }

    private void setUp() throws BootFailure, GeneralSecurityException, IOException {
        if (handoff == null) {
            Map<String, String> files = UserDataFiles.read(instance.launch().userDataBytes());
            if (!Handoff.isAskedFor(files)) {
                disk = new Disk(JoinSettings.read(files, instance.id()), changes, console);
                return;
            }
            handoff = new Handoff(files, console);
        }
        Optional<Map<String, String>> files = handoff.step();
        if (files.isPresent()) {
            handoff = null;
            withoutKubelet = !JoinSettings.hasKubelet(files.get());
            disk = withoutKubelet ? null : new Disk(JoinSettings.read(files.get(), instance.id()), changes, console);
        }
    }
}
