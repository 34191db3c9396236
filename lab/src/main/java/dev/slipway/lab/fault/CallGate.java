package dev.slipway.lab.fault;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Counts the calls to every cloud's face, and applies the faults that strike whole calls. */
public final class CallGate {
    private static final int ARRIVALS_KEPT = 50_000;

    private final Faults faults;
    private final InstantSource clock;
    private final Map<String, Long> counts = new ConcurrentHashMap<>();
    private final List<Consumer<Sent>> taps = new CopyOnWriteArrayList<>();
    private final Deque<Arrival> arrivals = new ArrayDeque<>();
    private final List<Hold> holds = new ArrayList<>();

    /** One call, in the terms of the cloud that it was made to. */
    public interface Call<R> {
        String account();

        String action();

        List<String> machines();

        /** The limit that the real cloud puts on this action. */
        RateLimit rateLimit();

        /** Empty for an upload. */
        default Optional<Sent> sent() {
            return Optional.empty();
        }

        R perform();

        R throttled();

        R failed(String code, @Nullable Integer status);
    }

    private record Hold(HeldCall call, ActiveFault fault, CompletableFuture<Boolean> proceed) {}

    public CallGate(Faults faults, InstantSource clock) {
        this.faults = faults;
        this.clock = clock;
    }

    /** Returns the reply, or nothing when the connection is to be dropped. */
    public <R> Optional<R> pass(Call<R> call) throws InterruptedException {
        counts.merge(call.action(), 1L, Long::sum);
        taps.forEach(tap -> call.sent().ifPresent(tap));
        Subject subject = Subject.call(call.action(), call.machines());
        Optional<Duration> delay = faults.strike(FaultKind.SLOW, subject)
                .flatMap(slow -> slow.fault().duration());
        if (delay.isPresent()) {
            Thread.sleep(delay.get().toMillis());
        }
        if (isThrottled(call, subject)) {
            return Optional.of(call.throttled());
        }
        Optional<Fault> error = faults.strike(FaultKind.ERROR, subject).map(ActiveFault::fault);
        if (error.isPresent()) {
            return Optional.of(
                    call.failed(requireNonNull(error.get().code()), error.get().status()));
        }
        if (!survivesHold(FaultKind.HOLD_BEFORE, call, subject)) {
            return Optional.empty();
        }
        R reply = call.perform();
        boolean delivered = survivesHold(FaultKind.HOLD_AFTER, call, subject)
                && faults.strike(FaultKind.LOST_REPLY, subject).isEmpty();
        return delivered ? Optional.of(reply) : Optional.empty();
    }

    public synchronized void noteArrival(String source, String action) {
        if (arrivals.size() == ARRIVALS_KEPT) {
            arrivals.removeFirst();
        }
        arrivals.add(new Arrival(clock.instant().toString(), source, action));
    }

    public synchronized List<Arrival> arrivals() {
        return List.copyOf(arrivals);
    }

    public void tap(Consumer<Sent> listener) {
        taps.add(listener);
    }

    public SortedMap<String, Long> counts() {
        return new TreeMap<>(counts);
    }

    public synchronized List<HeldCall> held() {
        return holds.stream().map(Hold::call).toList();
    }

    /** Lets every held call go on, or drops its connection where it stands. Returns those calls. */
    public synchronized List<HeldCall> release(boolean proceed) {
        List<HeldCall> released = held();
        holds.forEach(hold -> hold.proceed().complete(proceed));
        holds.clear();
        return released;
    }

    /** Lets the calls go on whose fault has been cleared. */
    public synchronized void releaseCleared() {
        holds.removeIf(hold -> hold.fault().isCleared() && hold.proceed().complete(true));
    }

    private boolean survivesHold(FaultKind kind, Call<?> call, Subject subject) {
        Optional<ActiveFault> fault = faults.strike(kind, subject);
        if (fault.isEmpty()) {
            return true;
        }
        var held = new HeldCall(call.action(), call.machines(), kind == FaultKind.HOLD_AFTER);
        var hold = new Hold(held, fault.get(), new CompletableFuture<>());
        synchronized (this) {
            holds.add(hold);
            releaseCleared();
        }
        return hold.proceed().join();
    }

    private boolean isThrottled(Call<?> call, Subject subject) {
        for (ActiveFault throttle : faults.ofKind(FaultKind.THROTTLE)) {
            Double rate = throttle.fault().rate();
            boolean refused = rate == null
                    ? throttle.strike(subject)
                    : exceeds(throttle, subject, call.account(), new RateLimit(Math.max(1, rate), rate));
            if (refused) {
                return true;
            }
        }
        return faults.ofKind(FaultKind.RATE_LIMITS).stream()
                .anyMatch(limits -> exceeds(limits, subject, call.account() + "/" + call.action(), call.rateLimit()));
    }

    private boolean exceeds(ActiveFault fault, Subject subject, String bucket, RateLimit limit) {
        return fault.fault().matches(subject)
                && !fault.hasToken(bucket, limit, clock.instant())
                && fault.strike(subject);
    }
}
