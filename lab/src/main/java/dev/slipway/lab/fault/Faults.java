package dev.slipway.lab.fault;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/** The faults in force, oldest first. */
public final class Faults {
    private final List<ActiveFault> active = new CopyOnWriteArrayList<>();
    private final AtomicInteger lastId = new AtomicInteger();

    public ActiveFault add(Fault fault) {
        fault.validate();
        var added = new ActiveFault(lastId.incrementAndGet(), fault);
        active.add(added);
        return added;
    }

    public void clear(Predicate<FaultStatus> which) {
        active.stream().filter(fault -> which.test(fault.status())).forEach(ActiveFault::clear);
        active.removeIf(ActiveFault::isCleared);
    }

    public List<FaultStatus> list() {
        return active.stream().map(ActiveFault::status).toList();
    }

    /** Finds the oldest fault of this kind that strikes the subject, and counts the hit. */
    public Optional<ActiveFault> strike(FaultKind kind, Subject subject) {
        for (ActiveFault fault : ofKind(kind)) {
            if (fault.strike(subject)) {
                return Optional.of(fault);
            }
        }
        return Optional.empty();
    }

    public List<ActiveFault> ofKind(FaultKind kind) {
        return active.stream().filter(fault -> fault.fault().kind() == kind).toList();
    }
}
