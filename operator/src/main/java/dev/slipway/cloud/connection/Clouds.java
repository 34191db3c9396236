package dev.slipway.cloud.connection;

import dev.slipway.api.Key;
import dev.slipway.api.NodeClass;
import dev.slipway.api.NodeClassSpec;
import dev.slipway.api.ResolvedClass;
import dev.slipway.cloud.Capabilities;
import dev.slipway.cloud.CloudProvider;
import dev.slipway.cloud.ConnectionConfig;
import dev.slipway.cloud.inventory.SharedListings;
import io.fabric8.kubernetes.api.model.Secret;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** Finds the provider for a NodeClass, and keeps one {@link CloudConnection} for each configuration in use. */
public final class Clouds {
    /** This is longer than any controller waits between reconciles, so a connection in use never closes. */
    private static final Duration CLOSE_AFTER = Duration.ofMinutes(30);

    private final List<CloudProvider> providers;
    private final String installation;
    private final InstantSource clock;
    private final ExecutorFactory executors;
    private final SecretReader secrets;
    private final Map<ConnectionConfig, Use> connections = new ConcurrentHashMap<>();
    private final SharedListings listings = new SharedListings();
    private final ServerShares servers = new ServerShares(this);
    private final List<Consumer<Key>> listeners = new CopyOnWriteArrayList<>();
    private volatile boolean readsNotices = true;

    private record Use(CloudConnection connection, Instant at) {}

    /** Makes the executors that blocking calls run on. */
    public interface ExecutorFactory {
        Executor open(String name, int threads);
    }

    public interface SecretReader {
        Optional<Secret> read(Key name);
    }

    public Clouds(
            List<CloudProvider> providers,
            String installation,
            InstantSource clock,
            ExecutorFactory executors,
            SecretReader secrets) {
        this.secrets = secrets;
        this.providers = providers;
        this.installation = installation;
        this.clock = clock;
        this.executors = executors;
    }

    public String installation() {
        return installation;
    }

    public ServerShares servers() {
        return servers;
    }

    /** The listener gets a Machine's key when the inventory shows a change in its instances. */
    public void onChange(Consumer<Key> listener) {
        listeners.add(listener);
    }

    public Optional<CloudProvider> provider(NodeClassSpec spec) {
        return providers.stream()
                .filter(provider -> provider.connectionConfig(spec).isPresent())
                .findFirst();
    }

    public Optional<ConnectionConfig> connectionConfig(String namespace, NodeClassSpec spec) {
        return provider(spec)
                .flatMap(provider -> provider.connectionConfig(spec))
                .map(config -> config.withCredentials(namespace, spec.credentials()));
    }

    /** Gives a stored configuration its NodeClass's current credentials, if those are known to open the same account. */
    public ConnectionConfig withCurrentCredentials(
            ConnectionConfig stored, String account, Optional<NodeClass> nodeClass) {
        return nodeClass
                .filter(found ->
                        found.resolvedIfCurrent().map(ResolvedClass::account).equals(Optional.of(account)))
                .filter(found -> provider(found.getSpec()).equals(provider(stored.cloud())))
                .map(found -> stored.withCredentials(
                        found.getMetadata().getNamespace(), found.getSpec().credentials()))
                .orElse(stored);
    }

    public Optional<CloudProvider> provider(String cloud) {
        return providers.stream()
                .filter(provider -> provider.name().equals(cloud))
                .findFirst();
    }

    public Capabilities capabilities(ConnectionConfig config) {
        return provider(config.cloud()).orElseThrow().capabilities();
    }

    public CloudConnection connectionFor(ConnectionConfig config) {
        Use use = connections.compute(
                config, (unused, last) -> new Use(last == null ? open(config) : last.connection(), clock.instant()));
        return use.connection();
    }

    /** Unlike {@link #connectionFor}, this does not keep a connection open. */
    public List<CloudConnection> connections() {
        return connections.values().stream().map(Use::connection).toList();
    }

    private CloudConnection open(ConnectionConfig config) {
        return new CloudConnection(
                provider(config.cloud()).orElseThrow(),
                config,
                installation,
                clock,
                executors,
                secrets,
                listings,
                machine -> listeners.forEach(listener -> listener.accept(machine)));
    }

    /** Leaves interruption notices in their queue, for an operator that will live long enough to act on them. */
    public void ignoreNotices() {
        readsNotices = false;
    }

    /** Call this a few times a second. It never blocks. */
    public void tick() {
        Instant unusedSince = clock.instant().minus(CLOSE_AFTER);
        connections.forEach((config, use) -> {
            if (use.at().isBefore(unusedSince) && connections.remove(config, use)) {
                use.connection().close();
            } else {
                use.connection().tick(readsNotices);
            }
        });
    }
}
