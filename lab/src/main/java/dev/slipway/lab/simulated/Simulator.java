package dev.slipway.lab.simulated;

import dev.slipway.lab.core.Guest;
import dev.slipway.lab.core.Instance;
import dev.slipway.lab.core.Timers;
import java.nio.file.Path;
import java.time.Duration;

/** Makes simulated guests. However many there are, they share a few threads and two watches. */
public final class Simulator implements AutoCloseable {
    private static final int THREADS = 8;
    private final Timers pool = new Timers("kubelet", THREADS);
    private final ClusterWatch watch = new ClusterWatch();
    private final Duration leasePeriod;

    public Simulator(Path kubeconfig, Duration leasePeriod) {
        this.leasePeriod = leasePeriod;
        pool.after(Duration.ZERO, () -> watch.start(kubeconfig, pool));
    }

    public Guest guestFor(Instance instance) {
        return new SimulatedGuest(instance, watch, pool, leasePeriod);
    }

    @Override
    public void close() {
        pool.close();
        watch.close();
    }
}
