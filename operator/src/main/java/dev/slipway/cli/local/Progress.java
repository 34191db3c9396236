package dev.slipway.cli.local;

import com.google.common.collect.Comparators;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.slipway.api.Cluster;
import dev.slipway.api.Condition;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdRestore;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSet;
import dev.slipway.api.Names;
import dev.slipway.api.NodeClass;
import dev.slipway.cli.CommandException;
import dev.slipway.kube.local.LocalObjects;
import dev.slipway.kube.runtime.ConditionsPatch;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Prints a command's steps, and what its objects are waiting for, each after the time since the command began. */
public final class Progress {
    private static final Duration PAUSE = Duration.ofMillis(500);

    /** A round that took longer was spent asleep, and that time does not count. */
    private static final Duration LONGEST_ROUND = Duration.ofMinutes(1);

    private final PrintWriter out;
    private final InstantSource clock;
    private final Instant began;
    private final Map<String, String> printed = new LinkedHashMap<>();

    public Progress(PrintWriter out) {
        this(out, InstantSource.system());
    }

    Progress(PrintWriter out, InstantSource clock) {
        this.out = out;
        this.clock = clock;
        this.began = clock.instant();
    }

    /** Supplies the local objects whose progress is worth showing. */
    public static Supplier<List<? extends HasMetadata>> of(LocalObjects objects) {
        List<Class<? extends HasMetadata>> kinds = List.of(
                NodeClass.class, Cluster.class, EtcdCluster.class, EtcdRestore.class, MachineSet.class, Machine.class);
        return () -> {
            List<HasMetadata> all = new ArrayList<>();
            kinds.forEach(kind -> all.addAll(objects.list(kind)));
            return all;
        };
    }

    public void step(String text) {
        long seconds = Duration.between(began, clock.instant()).toSeconds();
        out.printf("%2d:%02d  %s%n", seconds / 60, seconds % 60, text);
        out.flush();
    }

    /** Prints the Ready message of each object for which it has changed. */
    public void show(List<? extends HasMetadata> objects) {
        for (HasMetadata object : objects) {
            String name = nameOf(object);
            ready(object)
                    .map(Condition::message)
                    .filter(message -> !message.isEmpty())
                    .ifPresent(message -> {
                        if (!message.equals(printed.put(name, message))) {
                            step("  " + name + ": " + message);
                        }
                    });
        }
    }

    /**
     * Shows the objects until {@code done}, which is asked twice a second. What either function throws ends the wait.
     *
     * @param what follows "waiting for" in the error
     * @throws CommandException after {@code limit}, naming the objects that are stalled, or else those that are not Ready
     */
    public void await(
            String what, Duration limit, Supplier<? extends List<? extends HasMetadata>> shown, BooleanSupplier done) {
        Instant last = clock.instant();
        Duration waited = Duration.ZERO;
        while (true) {
            List<? extends HasMetadata> objects = shown.get();
            show(objects);
            if (done.getAsBoolean()) {
                return;
            }
            Instant now = clock.instant();
            waited = waited.plus(Comparators.min(Duration.between(last, now), LONGEST_ROUND));
            last = now;
            if (waited.compareTo(limit) > 0) {
                throw new CommandException(
                        "gave up waiting for " + what + "; run the command again to carry on" + obstacles(objects));
            }
            Uninterruptibles.sleepUninterruptibly(PAUSE);
        }
    }

    private static String obstacles(List<? extends HasMetadata> objects) {
        List<? extends HasMetadata> stalled = objects.stream()
                .filter(object -> Condition.isTrue(ConditionsPatch.conditionsOf(object), Condition.STALLED))
                .toList();
        return (stalled.isEmpty() ? objects : stalled)
                .stream()
                        .flatMap(object -> ready(object).filter(ready -> !ready.statusIsTrue()).stream()
                                .map(ready -> "\n  " + nameOf(object) + ": " + ready.message()))
                        .collect(Collectors.joining());
    }

    private static Optional<Condition> ready(HasMetadata object) {
        return Condition.find(ConditionsPatch.conditionsOf(object), Condition.READY);
    }

    private static String nameOf(HasMetadata object) {
        return object.getKind() + " " + Names.of(object);
    }
}
