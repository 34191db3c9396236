package dev.slipway.target;

import dev.slipway.api.Cluster;
import dev.slipway.api.Exceptions;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import dev.slipway.api.Problem;
import dev.slipway.cloud.Clouds;
import dev.slipway.kube.StaleException;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps one Cluster connected. Each check reads its Secret again, and runs on the link's own thread.
 *
 * <p>A connection that fails a check is dropped with its caches. So whatever became of the cluster meanwhile, a restore of
 * its etcd included, the next one starts from a fresh listing.
 */
final class Link {
    private static final Logger log = LoggerFactory.getLogger(Link.class);
    private static final Duration WHILE_CONNECTED = Duration.ofSeconds(5);
    private static final Duration WHILE_NEWLY_LOST = Duration.ofSeconds(1);
    private static final Duration NEWLY = Duration.ofMinutes(3);

    private final Key key;
    private final TargetRegistry registry;
    private final InstantSource clock;
    private final Executor checks;
    private final Executor lane;

    private volatile Reach reach;
    private Instant due = Instant.EPOCH;
    private boolean checking;
    private boolean closed;

    /** Only a check, or a close that no check overlaps, touches this. */
    private @Nullable Open open;

    private record Open(ClusterAccess access, Connector.Session session) {}

    Link(Key key, TargetRegistry registry, InstantSource clock, Clouds.Lanes lanes) {
        this.key = key;
        this.registry = registry;
        this.clock = clock;
        this.checks = lanes.open("cluster " + key + " check", 1);
        this.lane = lanes.open("cluster " + key, 4);
        this.reach = new Reach(
                Reach.State.CONNECTING, null, "waiting to connect to " + name(), clock.instant(), null, false);
    }

    Reach reach() {
        return reach;
    }

    synchronized void poll() {
        if (!checking && !closed && !clock.instant().isBefore(due)) {
            checking = true;
            due = Instant.MAX;
            checks.execute(this::checkAndRest);
        }
    }

    synchronized void doubt() {
        due = Instant.EPOCH;
    }

    synchronized void close() {
        closed = true;
        if (!checking) {
            checks.execute(this::drop);
        }
    }

    private void checkAndRest() {
        try {
            registry.cluster(key).ifPresent(this::check);
        } catch (RuntimeException e) {
            String message = "waiting for " + name() + ", which could not be checked: " + Exceptions.describe(e);
            if (!message.equals(reach.message())) {
                log.error("Could not check {}", name(), e);
            }
            lose(Reach.State.UNREACHABLE, message);
        } finally {
            rest();
        }
    }

    private synchronized void rest() {
        checking = false;
        Instant now = clock.instant();
        boolean newlyLost = !reach.isConnected() && now.isBefore(reach.since().plus(NEWLY));
        if (due.equals(Instant.MAX)) {
            due = now.plus(newlyLost ? WHILE_NEWLY_LOST : WHILE_CONNECTED);
        }
        if (closed) {
            checks.execute(this::drop);
        }
    }

    private void check(Cluster cluster) {
        boolean built = cluster.getSpec().buildsControlPlane();
        String secret = "Secret " + cluster.kubeconfigSecret().name();
        ClusterAccess access;
        try {
            access = registry.secret(cluster.kubeconfigSecret())
                    .map(found -> ClusterAccess.of(cluster, found))
                    .orElse(null);
        } catch (InvalidInputException e) {
            lose(Reach.State.REFUSED, name() + ", " + secret + ": " + Problem.describe(e.problems()));
            return;
        } catch (KubernetesClientException e) {
            // The operator's own API is no witness against another cluster.
            Open last = open;
            if (last == null) {
                lose(
                        Reach.State.UNREACHABLE,
                        "waiting to read " + secret + " of " + name() + ": " + ConnectionFailures.describe(e));
                return;
            }
            access = last.access();
        }
        if (access != null) {
            connect(access, built, secret);
        } else if (built) {
            lose(Reach.State.UNREACHABLE, "waiting for the control plane of " + name() + ", and its " + secret);
        } else {
            lose(
                    Reach.State.NOT_FOUND,
                    name() + ": " + secret + " does not exist; create it, or correct spec.kubeconfigSecretName");
        }
    }

    private void connect(ClusterAccess access, boolean built, String secret) {
        try {
            if (!stillServes(access)) {
                reopen(access);
            }
        } catch (InvalidInputException e) {
            lose(Reach.State.REFUSED, name() + ": " + Problem.describe(e.problems()));
        } catch (KubernetesClientException e) {
            // A new API server refuses everybody until it has set up its roles.
            if (!built && (e.getCode() == 401 || e.getCode() == 403)) {
                lose(
                        Reach.State.REFUSED,
                        name() + " refuses the kubeconfig in " + secret + ": " + ConnectionFailures.describe(e)
                                + (e.getCode() == 401 ? "; renew its credentials" : "; grant its user the access"));
            } else {
                lose(
                        Reach.State.UNREACHABLE,
                        "waiting for " + name() + " at " + access.kubeconfig().server() + ": "
                                + ConnectionFailures.describe(e));
            }
        } catch (StaleException e) {
            lose(Reach.State.UNREACHABLE, "waiting for " + name() + ": " + e.getMessage());
        }
    }

    private boolean stillServes(ClusterAccess access) {
        Open last = open;
        if (last == null || !last.access().equals(access)) {
            return false;
        }
        try {
            publish(last.session(), last.session().check());
            return true;
        } catch (StaleException e) {
            lose(Reach.State.CONNECTING, "waiting to connect again to " + name() + ": " + e.getMessage());
        } catch (KubernetesClientException e) {
            // One API server of several may have stopped. But after a long silence, another would come too late.
            if (ConnectionFailures.timedOut(e)) {
                throw e;
            }
            log.debug("Connecting again to {}: {}", name(), ConnectionFailures.describe(e));
        }
        return false;
    }

    /** The old connection serves until the new one does, so renewing a kubeconfig interrupts nothing. */
    private void reopen(ClusterAccess access) {
        Open last = open;
        Connector.Session session = registry.open(access.kubeconfig(), access.overrides(), lane);
        open = new Open(access, session);
        try {
            publish(session, session.check());
        } finally {
            if (last != null) {
                last.session().close();
            }
        }
    }

    private void publish(Connector.Session session, ClusterInfo info) {
        Reach before = reach;
        boolean same = before.connected()
                .filter(target -> target.nodes().equals(session.target().nodes())
                        && target.discovery().info().equals(info))
                .isPresent();
        if (!same) {
            become(new Reach(
                    Reach.State.CONNECTED,
                    session.target().describedBy(() -> info),
                    "Kubernetes " + info.version() + " answers, and nodes join it at " + info.server(),
                    before.isConnected() ? before.since() : clock.instant(),
                    info.version(),
                    false));
        }
    }

    private void lose(Reach.State state, String message) {
        Reach before = reach;
        if (before.state() != state || !before.message().equals(message)) {
            become(new Reach(
                    state, null, message, before.isConnected() ? clock.instant() : before.since(), null, false));
        }
        drop();
    }

    private void become(Reach next) {
        if (next.state() != reach.state()) {
            log.info("Cluster {} is {}: {}", key, next.state(), next.message());
        }
        reach = next;
        registry.changed(key);
    }

    private void drop() {
        Open last = open;
        open = null;
        if (last != null) {
            last.session().close();
        }
    }

    private String name() {
        return "Cluster " + key.name();
    }
}
