package dev.slipway.target.connection;

import dev.slipway.api.Cluster;
import dev.slipway.api.ExceptionMessages;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import dev.slipway.api.Problem;
import dev.slipway.cloud.connection.Clouds;
import dev.slipway.kube.StaleException;
import dev.slipway.target.ClusterInfo;
import dev.slipway.target.ConnectionState;
import dev.slipway.target.ConnectionState.Phase;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps one Cluster connected. Each check reads its Secret again, and runs on this connection's own thread.
 *
 * <p>A session that fails a check is dropped with its caches. So whatever happened to the cluster meanwhile, a restore of
 * its etcd included, the next session starts from a fresh listing.
 */
final class ClusterConnection {
    private static final Logger log = LoggerFactory.getLogger(ClusterConnection.class);
    private static final Duration WHILE_CONNECTED = Duration.ofSeconds(5);
    private static final Duration WHILE_NEWLY_LOST = Duration.ofSeconds(1);
    private static final Duration NEWLY = Duration.ofMinutes(3);

    private final Key key;
    private final TargetRegistry registry;
    private final InstantSource clock;
    private final Executor checks;
    private final Executor executor;

    private volatile ConnectionState state;
    private Instant due = Instant.EPOCH;
    private boolean checking;
    private boolean closed;

    /** Only a check, or a close that no check overlaps, touches this. */
    private @Nullable OpenSession open;

    private record OpenSession(ConnectionSettings settings, Connector.Session session) {}

    ClusterConnection(Key key, TargetRegistry registry, InstantSource clock, Clouds.ExecutorFactory executors) {
        this.key = key;
        this.registry = registry;
        this.clock = clock;
        this.checks = executors.open("cluster " + key + " check", 1);
        this.executor = executors.open("cluster " + key, 4);
        this.state = ConnectionState.disconnected(Phase.CONNECTING, "waiting to connect to " + name(), clock.instant());
    }

    ConnectionState state() {
        return state;
    }

    synchronized void poll() {
        if (!checking && !closed && !clock.instant().isBefore(due)) {
            checking = true;
            due = Instant.MAX;
            checks.execute(this::checkAndReschedule);
        }
    }

    synchronized void recheck() {
        due = Instant.EPOCH;
    }

    synchronized void close() {
        closed = true;
        if (!checking) {
            checks.execute(this::drop);
        }
    }

    private void checkAndReschedule() {
        try {
            registry.cluster(key).ifPresent(this::check);
        } catch (RuntimeException e) {
            String message = "waiting for " + name() + ", which could not be checked: " + ExceptionMessages.describe(e);
            if (!message.equals(state.message())) {
                log.error("Could not check {}", name(), e);
            }
            disconnect(Phase.UNREACHABLE, message);
        } finally {
            reschedule();
        }
    }

    private synchronized void reschedule() {
        checking = false;
        Instant now = clock.instant();
        boolean newlyLost = !state.isConnected() && now.isBefore(state.since().plus(NEWLY));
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
        ConnectionSettings settings;
        try {
            settings = registry.objects
                    .secret(cluster.kubeconfigSecret())
                    .map(found -> ConnectionSettings.of(cluster, found))
                    .orElse(null);
        } catch (InvalidInputException e) {
            disconnect(Phase.REFUSED, name() + ", " + secret + ": " + Problem.describe(e.problems()));
            return;
        } catch (KubernetesClientException e) {
            // A failure of the operator's own API server says nothing about this cluster, so the last settings are
            // used.
            OpenSession last = open;
            if (last == null) {
                String why = ConnectionFailures.describe(e);
                disconnect(Phase.UNREACHABLE, "waiting to read " + secret + " of " + name() + ": " + why);
                return;
            }
            settings = last.settings();
        }
        if (settings != null) {
            connect(settings, built, secret);
        } else if (built) {
            disconnect(Phase.UNREACHABLE, "waiting for the control plane of " + name() + ", and its " + secret);
        } else {
            disconnect(
                    Phase.NOT_FOUND,
                    name() + ": " + secret + " does not exist; create it, or correct spec.kubeconfigSecretName");
        }
    }

    private void connect(ConnectionSettings settings, boolean built, String secret) {
        try {
            if (!isStillUsable(settings)) {
                reopen(settings);
            }
        } catch (InvalidInputException e) {
            disconnect(Phase.REFUSED, name() + ": " + Problem.describe(e.problems()));
        } catch (KubernetesClientException e) {
            // A new API server refuses everybody until it has set up its roles, so a built cluster's refusal is not
            // final.
            String why = ConnectionFailures.describe(e);
            if (!built && (e.getCode() == 401 || e.getCode() == 403)) {
                String advice = e.getCode() == 401 ? "; renew its credentials" : "; grant its user the access";
                disconnect(Phase.REFUSED, name() + " refuses the kubeconfig in " + secret + ": " + why + advice);
            } else {
                String server = settings.kubeconfig().server();
                disconnect(Phase.UNREACHABLE, "waiting for " + name() + " at " + server + ": " + why);
            }
        } catch (StaleException e) {
            disconnect(Phase.UNREACHABLE, "waiting for " + name() + ": " + e.getMessage());
        }
    }

    private boolean isStillUsable(ConnectionSettings settings) {
        OpenSession last = open;
        if (last == null || !last.settings().equals(settings)) {
            return false;
        }
        try {
            publish(last.session(), last.session().check());
            return true;
        } catch (StaleException e) {
            disconnect(Phase.CONNECTING, "waiting to connect again to " + name() + ": " + e.getMessage());
        } catch (KubernetesClientException e) {
            // One API server of several may have stopped, so a new session may work. After a timeout there is no time
            // to try.
            if (ConnectionFailures.timedOut(e)) {
                throw e;
            }
            log.debug("Connecting again to {}: {}", name(), ConnectionFailures.describe(e));
        }
        return false;
    }

    /** The old connection serves until the new one does, so renewing a kubeconfig interrupts nothing. */
    private void reopen(ConnectionSettings settings) {
        OpenSession last = open;
        Connector.Session session = registry.open(settings.kubeconfig(), settings.overrides(), executor);
        open = new OpenSession(settings, session);
        try {
            publish(session, session.check());
        } finally {
            if (last != null) {
                last.session().close();
            }
        }
    }

    private void publish(Connector.Session session, ClusterInfo info) {
        ConnectionState before = state;
        boolean same = before.connected()
                .filter(target -> target.nodes().equals(session.target().nodes())
                        && target.discovery().info().equals(info))
                .isPresent();
        if (!same) {
            setState(new ConnectionState(
                    Phase.CONNECTED,
                    session.target().withDiscovery(() -> info),
                    "Kubernetes " + info.version() + " answers, and nodes join it at " + info.server(),
                    before.isConnected() ? before.since() : clock.instant(),
                    info.version(),
                    false));
        }
    }

    private void disconnect(Phase phase, String message) {
        ConnectionState before = state;
        if (before.phase() != phase || !before.message().equals(message)) {
            Instant since = before.isConnected() ? clock.instant() : before.since();
            setState(ConnectionState.disconnected(phase, message, since));
        }
        drop();
    }

    private void setState(ConnectionState next) {
        if (next.phase() != state.phase()) {
            log.info("Cluster {} is {}: {}", key, next.phase(), next.message());
        }
        state = next;
        registry.changed(key);
    }

    void drop() {
        OpenSession last = open;
        open = null;
        if (last != null) {
            last.session().close();
        }
    }

    private String name() {
        return "Cluster " + key.name();
    }
}
