package dev.slipway.etcd.external;

import dev.slipway.api.Machine;
import dev.slipway.etcd.client.ClientTls;
import dev.slipway.etcd.client.EtcdClient;
import dev.slipway.etcd.client.EtcdDialer;
import dev.slipway.etcd.survey.Probe;
import dev.slipway.etcd.survey.Probes;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Probes one cluster's members side by side on its own lane, and wakes it when all have answered or timed out. */
final class Prober {
    private final EtcdDialer dialer;
    private final Executor lane;
    private final InstantSource clock;
    private final Runnable wake;
    private boolean busy;
    private @Nullable Sighting latest;

    Prober(EtcdDialer dialer, Executor lane, InstantSource clock, Runnable wake) {
        this.dialer = dialer;
        this.lane = lane;
        this.clock = clock;
        this.wake = wake;
    }

    /** Each round is handed out once, so nothing is decided twice on the same evidence. */
    synchronized Optional<Sighting> take() {
        Optional<Sighting> round = Optional.ofNullable(latest);
        latest = null;
        return round;
    }

    synchronized boolean isBusy() {
        return busy || latest != null;
    }

    /** @param await whether to return only once the round can be taken */
    void look(Set<String> urls, @Nullable ClientTls tls, List<Machine> leaving, boolean await) {
        synchronized (this) {
            busy = true;
        }
        Map<String, Instant> expiries = new ConcurrentHashMap<>();
        Probes.start(urls, url -> probe(url, tls, expiries), lane, await, probes -> {
            finish(new Sighting(probes, leaving, expiries, clock.instant()));
            if (!await) {
                wake.run();
            }
        });
    }

    EtcdClient dial(String url, @Nullable ClientTls tls) {
        return dialer.dial(url, url.startsWith("https:") ? tls : null);
    }

    private synchronized void finish(Sighting round) {
        latest = round;
        busy = false;
    }

    private Probe probe(String url, @Nullable ClientTls tls, Map<String, Instant> expiries) {
        try (EtcdClient client = dial(url, tls)) {
            Probe probe = Probe.of(client, url);
            client.certificateExpiry().ifPresent(expiry -> expiries.put(url, expiry));
            return probe;
        } catch (RuntimeException e) {
            // Its words may quote the key.
            return Probe.failed(url, "the URL, or the client's certificate or key, is unusable");
        }
    }
}
