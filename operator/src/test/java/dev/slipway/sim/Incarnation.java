package dev.slipway.sim;

import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;

/** One operator process: its caches, its queued calls and its work. All of that dies with it. */
final class Incarnation {
    private static final int PASSES_PER_SECOND_AT_MOST = 200;

    /** Two leaders that see different things correct each other's statuses until one exits. */
    private static final int PASSES_AMONG_RIVALS = 20;

    final Deque<Runnable> calls = new ArrayDeque<>();
    List<BooleanSupplier> workers = List.of();
    Runnable everySecond = () -> {};

    /** As under SIGSTOP. */
    boolean frozen;

    private final Effects effects;
    private final Map<Table<?>, Watch<?>> watches = new LinkedHashMap<>();
    private boolean holdsCalls;

    Incarnation(Effects effects) {
        this.effects = effects;
    }

    /** Gives each process that is awake a pass in turn, until none has anything more to do in this second. */
    static void runSecond(List<Incarnation> processes, Runnable afterEachPass) {
        List<Incarnation> awake =
                processes.stream().filter(process -> !process.frozen).toList();
        awake.forEach(process -> process.effects.as(process, process::beginSecond));
        var worked = new AtomicBoolean(true);
        for (int passes = 0; worked.getAndSet(false); passes++) {
            if (passes > PASSES_PER_SECOND_AT_MOST) {
                throw new AssertionError("the controllers spin");
            } else if (awake.size() > 1 && passes > PASSES_AMONG_RIVALS) {
                return;
            }
            for (Incarnation process : awake) {
                if (processes.contains(process)) {
                    process.effects.as(process, () -> {
                        if (process.pass()) {
                            worked.set(true);
                            afterEachPass.run();
                        }
                    });
                }
            }
        }
    }

    @SuppressWarnings("unchecked")
    <T extends HasMetadata> Watch<T> watch(Table<T> table) {
        return (Watch<T>) watches.computeIfAbsent(table, unused -> new Watch<>(table, this, effects));
    }

    void end() {
        watches.values().forEach(Watch::close);
    }

    private void beginSecond() {
        holdsCalls = effects.weather.holdsCalls();
        List.copyOf(watches.values()).forEach(Watch::catchUp);
        everySecond.run();
    }

    private boolean pass() {
        int queued = holdsCalls ? 0 : calls.size();
        for (int left = queued; left > 0; left--) {
            calls.remove().run();
        }
        boolean worked = queued > 0;
        for (BooleanSupplier worker : workers) {
            worked |= worker.getAsBoolean();
        }
        return worked;
    }
}
