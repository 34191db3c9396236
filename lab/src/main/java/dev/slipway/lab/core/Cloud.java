package dev.slipway.lab.core;

import static java.util.Objects.requireNonNull;

import dev.slipway.lab.fault.ActiveFault;
import dev.slipway.lab.fault.Fault;
import dev.slipway.lab.fault.FaultKind;
import dev.slipway.lab.fault.FaultStatus;
import dev.slipway.lab.fault.Faults;
import dev.slipway.lab.fault.Subject;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Every instance that the lab has launched, whichever cloud's face asked for it. */
public final class Cloud implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Cloud.class);
    private static final Duration DEFAULT_FAILURE_DELAY = Duration.ofSeconds(1);
    private static final Duration CLOSE_PATIENCE = Duration.ofSeconds(20);
    private static final List<FaultKind> LASTING = List.of(FaultKind.LAG, FaultKind.BOOT_DELAY, FaultKind.PARTITION);

    private final Faults faults;
    private final Backends backends;
    private final InstantSource clock;
    private final List<Balancer> balancers;
    private final Timers timers = new Timers("cloud", 1);
    private final Addresses addresses = new Addresses();
    private final List<Consumer<Instance>> warnings = new CopyOnWriteArrayList<>();
    private final Map<String, Life> lives = new ConcurrentSkipListMap<>();
    private final Map<String, Instance> byAddress = new ConcurrentHashMap<>();

    public Cloud(Faults faults, Backends backends, InstantSource clock) {
        this.faults = faults;
        this.backends = backends;
        this.clock = clock;
        this.balancers = Balancer.all(clock);
    }

    public List<Balancer> balancers() {
        return balancers;
    }

    public List<Balancer> balancers(String cloud) {
        return balancers.stream()
                .filter(balancer -> balancer.cloud().equals(cloud))
                .toList();
    }

    public synchronized Instance launch(Launch launch) throws LaunchRefused {
        Subject subject = launch.subject(null, launch.tags().getOrDefault(launch.machineTag(), ""));
        Optional<ActiveFault> shortage = faults.strike(FaultKind.NO_CAPACITY, subject);
        if (shortage.isPresent()) {
            throw new LaunchRefused(
                    LaunchRefused.Shortage.CAPACITY, shortage.get().fault().code());
        }
        boolean dead = launch.software() == Software.DEAD
                || faults.strike(FaultKind.NEVER_BOOTS, subject).isPresent();
        // Only a simulated kubelet can be told to stay NotReady.
        Optional<ActiveFault> notReady = faults.strike(FaultKind.NOT_READY, subject);
        boolean real =
                backends.real() != null && !dead && notReady.isEmpty() && launch.software() != Software.SIMULATED;
        boolean reuse = faults.strike(FaultKind.REUSE_ADDRESS, subject).isPresent();
        String address = addresses
                .take(launch.placement().network(), real, reuse)
                .orElseThrow(() -> new LaunchRefused(LaunchRefused.Shortage.ADDRESSES, null));

        var instance = new Instance(launch, address, real, clock);
        var life = new Life(instance, dead ? new DeadGuest() : guestFor(instance), timers, () -> release(instance));
        notReady.ifPresent(life::afflict);
        LASTING.forEach(kind -> faults.strike(kind, subject).ifPresent(life::afflict));
        byAddress.put(address, instance);
        lives.put(instance.id(), life);
        faults.strike(FaultKind.LATE_FAILURE, subject)
                .ifPresentOrElse(failure -> failLater(life, failure.fault()), life::comeUp);
        LOG.info("Launched {} for {} at {}", instance.id(), instance.machine(), address);
        return instance;
    }

    private Guest guestFor(Instance instance) {
        return (instance.isReal() ? requireNonNull(backends.real()) : backends.simulated()).apply(instance);
    }

    private void failLater(Life life, Fault fault) {
        timers.after(
                fault.duration().orElse(DEFAULT_FAILURE_DELAY),
                () -> life.terminate(new Cause(Cause.Kind.LAUNCH_FAILED, fault.code())));
    }

    private synchronized void release(Instance instance) {
        byAddress.remove(instance.address());
        addresses.free(instance.launch().placement().network(), instance.isReal(), instance.address());
        LOG.info("Terminated {} of {}", instance.id(), instance.machine());
    }

    /** All of them in the order of their IDs, with the terminated and the hidden. */
    public Stream<Instance> instances() {
        return lives.values().stream().map(Life::instance);
    }

    public Optional<Instance> find(String id) {
        return Optional.ofNullable(lives.get(id)).map(Life::instance);
    }

    public Optional<Instance> at(String address) {
        return Optional.ofNullable(byAddress.get(address));
    }

    /** What one call gets to see of the instances that it found. An omission counts once for the call. */
    public List<Instance> afterOmissions(String action, List<Instance> found) {
        List<Instance> shown = new ArrayList<>(found);
        for (ActiveFault omission : faults.ofKind(FaultKind.OMIT)) {
            List<Instance> matching = shown.stream()
                    .filter(instance -> omission.fault().matches(instance.subject(action)))
                    .toList();
            if (!matching.isEmpty() && omission.strike(matching.get(0).subject(action))) {
                shown.removeAll(Set.copyOf(matching));
            }
        }
        return shown;
    }

    /** The state, in the cloud's own words, that a fault has this call report in place of the true one. */
    public Optional<String> reportedState(String action, Instance instance) {
        return faults.strike(FaultKind.REPORT_STATE, instance.subject(action))
                .map(struck -> struck.fault().code());
    }

    /** A cloud may always return fewer than were asked for. */
    public int pageSize(String action, int asked) {
        return faults.strike(FaultKind.SHORT_PAGES, Subject.call(action, List.of()))
                        .isPresent()
                ? Math.min(asked, 2)
                : asked;
    }

    /** Terminates at a client's request, which faults may ignore or draw out. */
    public void requestTermination(Instance instance) {
        Subject subject = instance.subject(null);
        if (!instance.state().isEnding()
                && faults.strike(FaultKind.IGNORE_TERMINATE, subject).isEmpty()) {
            faults.strike(FaultKind.SLOW_TERMINATE, subject).ifPresent(life(instance)::afflict);
            life(instance).terminate(Cause.REQUESTED);
        }
    }

    /** Takes an instance away behind its owner's back. */
    public void kill(Instance instance) {
        life(instance).terminate(instance.launch().spot() ? Cause.PREEMPTED : Cause.REQUESTED);
    }

    /** Announces that an instance will be taken away, in the clouds that do. */
    public void warn(Instance instance) {
        warnings.forEach(face -> face.accept(instance));
    }

    public void onWarning(Consumer<Instance> face) {
        warnings.add(face);
    }

    public void stop(Instance instance) {
        life(instance).stop(Cause.REQUESTED);
    }

    public void start(Instance instance) {
        life(instance).start();
    }

    public void reboot(Instance instance) {
        life(instance).reboot();
    }

    public byte[] console(Instance instance) {
        return life(instance).console();
    }

    /** Puts a fault in force. Partitions and lost readiness also strike the instances that exist. */
    public synchronized FaultStatus inject(Fault fault) {
        ActiveFault added = faults.add(fault);
        if (fault.kind() == FaultKind.PARTITION || fault.kind() == FaultKind.NOT_READY) {
            for (Life life : lives.values()) {
                Instance instance = life.instance();
                boolean possible =
                        !instance.state().isEnding() && !(fault.kind() == FaultKind.NOT_READY && instance.isReal());
                if (possible && added.strike(instance.subject(null))) {
                    life.afflict(added);
                }
            }
        }
        return added.status();
    }

    public void clearFaults(Predicate<FaultStatus> which) {
        faults.clear(which);
        lives.values().forEach(Life::advance);
    }

    private Life life(Instance instance) {
        return requireNonNull(lives.get(instance.id()));
    }

    /** Real instances would outlive the process that knows of them, so they go with it. */
    @Override
    public void close() {
        List<Life> real =
                lives.values().stream().filter(life -> life.instance().isReal()).toList();
        real.forEach(life -> life.terminate(Cause.REQUESTED));
        clearFaults(fault -> true);
        try {
            for (Life life : real) {
                if (!life.awaitGone(CLOSE_PATIENCE)) {
                    LOG.warn("{} is still there", life.instance().id());
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        timers.close();
    }
}
