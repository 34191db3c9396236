package dev.slipway.cli.local;

import dev.slipway.api.Machine;
import dev.slipway.api.MachineSet;
import dev.slipway.cli.operator.Threads;
import dev.slipway.cli.operator.Wiring;
import dev.slipway.cloud.connection.Clouds;
import dev.slipway.kube.local.LocalControllers;
import dev.slipway.kube.local.LocalObjects;
import dev.slipway.target.Targets;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.time.Duration;
import java.time.InstantSource;
import java.util.function.Predicate;

/** The real controllers, running in this process on the objects of a {@link StateDirectory}. */
public final class LocalOperator implements AutoCloseable {
    /** A call that is cut short is as safe as a crash, but its outcome takes longer to learn. */
    private static final Duration GRACE = Duration.ofSeconds(5);

    private final Threads reconciles = new Threads();
    private final Threads background = new Threads();
    private final Wiring wiring;

    /** Which objects are reconciled. */
    public enum Scope implements Predicate<HasMetadata> {
        /** None, for a command that only wants {@link #clouds}. */
        NOTHING,
        /** All but the pools and their workers, which are left exactly as they are. */
        CONTROL_PLANE;

        @Override
        public boolean test(HasMetadata object) {
            boolean isForWorkers = object instanceof MachineSet
                    || (object instanceof Machine machine && machine.getSpec().isWorker());
            return this == CONTROL_PLANE && !isForWorkers;
        }
    }

    private LocalOperator(LocalObjects objects, String installation, LocalFlags flags, Predicate<HasMetadata> scope) {
        LocalControllers controllers =
                new LocalControllers(objects, scope, reconciles.executor("reconciles", 12), InstantSource.system());
        wiring = new Wiring(
                new LocalPlatform(objects, controllers, background, flags.route()),
                new Wiring.Settings(installation, flags.providers(), 1, null, false));
        controllers.start(reconciles.executor("watches", 1));
        reconciles.repeat("work queues", Duration.ofMillis(25), controllers::tick);
        // Otherwise close() would also wait out a long poll of the queue, which no interrupt ends.
        wiring.clouds().ignoreNotices();
        wiring.startBackgroundTasks();
    }

    /** @param scope a {@link Scope}, or any other test, which is asked again before each reconcile */
    public static LocalOperator start(StateDirectory state, LocalFlags flags, Predicate<HasMetadata> scope) {
        return start(state.objects(), state.installation(), flags, scope);
    }

    public static LocalOperator start(
            LocalObjects objects, String installation, LocalFlags flags, Predicate<HasMetadata> scope) {
        return new LocalOperator(objects, installation, flags, scope);
    }

    /** A call that the caller makes on its own thread is not one that {@link #close} waits for. */
    public Clouds clouds() {
        return wiring.clouds();
    }

    public Targets targets() {
        return wiring.targets();
    }

    /** Returns only when no reconcile and no call to a cloud, etcd or a Host is running, and none can start. */
    @Override
    public void close() {
        // A reconcile may be waiting for a call, so the calls go on until the reconciles have ended.
        reconciles.stop(GRACE);
        background.stop(GRACE);
        wiring.targets().disconnect();
    }
}
