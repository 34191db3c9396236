package dev.slipway.cloud;

import dev.slipway.api.Key;
import dev.slipway.api.NodeClass;
import dev.slipway.api.NodeClassSpec;
import dev.slipway.api.ResolvedClass;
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

/** The providers, and the one {@link Account} for each connection that is in use. */
public final class Clouds {
    /** Longer than any controller rests, so whatever needs an account asks for it again in time. */
    private static final Duration CLOSE_AFTER = Duration.ofMinutes(30);

    private final List<CloudProvider> providers;
    private final String installation;
    private final InstantSource clock;
    private final Lanes lanes;
    private final Secrets secrets;
    private final Map<Connection, Use> accounts = new ConcurrentHashMap<>();
    private final Listings listings = new Listings();
    private final List<Consumer<Key>> listeners = new CopyOnWriteArrayList<>();

    private record Use(Account account, Instant at) {}

    /** Where blocking calls run. */
    public interface Lanes {
        Executor open(String name, int threads);
    }

    /** Reads a Secret from the API server. */
    public interface Secrets {
        Optional<Secret> read(Key name);
    }

    public Clouds(
            List<CloudProvider> providers, String installation, InstantSource clock, Lanes lanes, Secrets secrets) {
        this.secrets = secrets;
        this.providers = providers;
        this.installation = installation;
        this.clock = clock;
        this.lanes = lanes;
    }

    public String installation() {
        return installation;
    }

    /** Called with a Machine's key when the inventory has news of its instances. */
    public void onChange(Consumer<Key> listener) {
        listeners.add(listener);
    }

    /** Empty when this release has no provider for the class's cloud. */
    public Optional<CloudProvider> provider(NodeClassSpec spec) {
        return providers.stream()
                .filter(provider -> provider.connection(spec).isPresent())
                .findFirst();
    }

    /** @param namespace the class's */
    public Optional<Connection> connection(String namespace, NodeClassSpec spec) {
        return provider(spec)
                .flatMap(provider -> provider.connection(spec))
                .map(connection -> connection.using(namespace, spec.credentials()));
    }

    /** A stored connection with the credentials that its class names now, if those are known to open the same account. */
    public Connection renewed(Connection stored, String account, Optional<NodeClass> nodeClass) {
        return nodeClass
                .filter(found -> found.resolution().map(ResolvedClass::account).equals(Optional.of(account)))
                .filter(found -> provider(found.getSpec()).equals(provider(stored.cloud())))
                .map(found -> stored.using(
                        found.getMetadata().getNamespace(), found.getSpec().credentials()))
                .orElse(stored);
    }

    public Optional<CloudProvider> provider(String cloud) {
        return providers.stream()
                .filter(provider -> provider.name().equals(cloud))
                .findFirst();
    }

    public Account account(Connection connection) {
        return accounts.compute(
                        connection,
                        (unused, last) -> new Use(last == null ? open(connection) : last.account(), clock.instant()))
                .account();
    }

    /** Those in use. Asking keeps none of them open. */
    public List<Account> accounts() {
        return accounts.values().stream().map(Use::account).toList();
    }

    private Account open(Connection connection) {
        return new Account(
                provider(connection.cloud()).orElseThrow(),
                connection,
                installation,
                clock,
                lanes,
                secrets,
                listings,
                machine -> listeners.forEach(listener -> listener.accept(machine)));
    }

    /** Call a few times a second. It never blocks. */
    public void tick() {
        Instant unusedSince = clock.instant().minus(CLOSE_AFTER);
        accounts.forEach((connection, use) -> {
            if (use.at().isBefore(unusedSince) && accounts.remove(connection, use)) {
                use.account().close();
            } else {
                use.account().tick();
            }
        });
    }
}
