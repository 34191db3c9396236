package dev.slipway.cloud.connection;

import dev.slipway.api.CapacityType;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import dev.slipway.api.NodeClassSpec;
import dev.slipway.api.ResolvedClass;
import dev.slipway.api.Risk;
import dev.slipway.cloud.CloudApi;
import dev.slipway.cloud.CloudException;
import dev.slipway.cloud.CloudProvider;
import dev.slipway.cloud.ConnectionConfig;
import dev.slipway.cloud.Instance;
import dev.slipway.cloud.LaunchRequest;
import dev.slipway.cloud.inventory.InterruptionQueue;
import dev.slipway.cloud.inventory.Inventory;
import dev.slipway.cloud.inventory.InventoryReader;
import dev.slipway.cloud.inventory.ListingStatus;
import dev.slipway.cloud.inventory.ReaderContext;
import dev.slipway.cloud.inventory.SharedListings;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One region under one set of credentials. It has an inventory, and a separate executor for each kind of call, so that
 * a queue of launches never delays a termination.
 */
public final class CloudConnection {
    private static final Logger log = LoggerFactory.getLogger(CloudConnection.class);

    private final CloudProvider provider;
    private final String installation;
    private final ClientRotation clients;
    private final UnavailableOfferings unavailableOfferings;
    private final InstantSource clock;
    private final Inventory inventory;
    private final InventoryReader reader;
    private final InterruptionQueue interruptions;
    private final Executor launchExecutor;
    private final Executor changeExecutor;
    private final Executor etcdExecutor;
    private final Executor readExecutor;
    private final Executor consoleExecutor;
    private volatile Optional<String> whyNoNotices = Optional.empty();

    CloudConnection(
            CloudProvider provider,
            ConnectionConfig config,
            String installation,
            InstantSource clock,
            Clouds.ExecutorFactory executors,
            Clouds.SecretReader secrets,
            SharedListings listings,
            Consumer<Key> wake) {
        this.provider = provider;
        this.installation = installation;
        this.clients = new ClientRotation(provider, config, secrets, clock);
        this.unavailableOfferings = new UnavailableOfferings(clock);
        this.clock = clock;
        this.inventory = new Inventory(provider.capabilities().readLag());
        this.launchExecutor = executors.open(config + " launch", 6);
        this.changeExecutor = executors.open(config + " change", 4);
        this.etcdExecutor = executors.open(config + " etcd", 3);
        this.readExecutor = executors.open(config + " read", 2);
        this.consoleExecutor = executors.open(config + " console", 2);
        ReaderContext context = new ReaderContext(this::api, installation, inventory, clock, wake);
        this.reader = new InventoryReader(context, listings, executors.open(config + " inventory", 1));
        this.interruptions = new InterruptionQueue(context, executors.open(config + " notices", 1));
    }

    public CloudProvider provider() {
        return provider;
    }

    public Inventory inventory() {
        return inventory;
    }

    /** This also brings the next listing forward. */
    public void wakeAfterListing(Key machine) {
        reader.wakeAfterListing(machine);
    }

    public Executor launchExecutor() {
        return launchExecutor;
    }

    public Executor changeExecutor() {
        return changeExecutor;
    }

    /** etcd and control-plane machines use this, so that they never queue behind workers' launches or terminations. */
    public Executor etcdExecutor() {
        return etcdExecutor;
    }

    public Executor readExecutor() {
        return readExecutor;
    }

    public Executor consoleExecutor() {
        return consoleExecutor;
    }

    /** This blocks, so call it on one of the executors. */
    public CloudApi api() {
        return clients.latest();
    }

    /** This blocks, so call it on one of the executors. */
    public ResolvedClass resolve(NodeClassSpec spec) {
        ResolvedClass resolved = lookUp(spec);
        CloudApi api = clients.current();
        LaunchRequest.sample(installation, spec, resolved).ifPresent(api::checkLaunch);
        // Every NodeClass is checked, since a template can ask for spot instances even if its class does not.
        try {
            whyNoNotices = api.whyNoNotices(installation);
        } catch (CloudException e) {
            log.debug("The last answer about interruption notices stands", e);
        }
        return resolved;
    }

    /** Unlike {@link #resolve}, this does not ask whether a launch would be allowed. */
    public ResolvedClass lookUp(NodeClassSpec spec) {
        ResolvedClass resolved = clients.current().resolve(spec);
        return provider.capabilities().subnets() ? resolved : withZonesAsSubnets(resolved);
    }

    /** Every zone gets the same empty ID, so a new zone changes no revision and replaces no machine. */
    private static ResolvedClass withZonesAsSubnets(ResolvedClass resolved) {
        List<ResolvedClass.Subnet> zones = resolved.instanceTypes().stream()
                .flatMap(type -> type.zones().stream())
                .distinct()
                .sorted()
                .map(zone -> new ResolvedClass.Subnet("", zone))
                .toList();
        if (zones.isEmpty()) {
            throw new InvalidInputException("spec.instanceTypes", "none is offered in any zone; add another type");
        }
        return new ResolvedClass(
                resolved.account(), resolved.image(), zones, resolved.securityGroups(), resolved.instanceTypes());
    }

    /** The risks are those found by the last {@link #resolve}, so this makes no call. */
    public List<Risk> risks(NodeClassSpec spec) {
        if (spec.capacityType() == null || spec.capacityType() == CapacityType.ON_DEMAND) {
            return List.of();
        }
        String danger = "spec.capacityType: spot instances are lost without a drain, because ";
        return whyNoNotices.stream()
                .map(why -> new Risk("InterruptionNoticesMissing", "SpotWithoutNotices", danger + why))
                .toList();
    }

    public InterruptionQueue interruptions() {
        return interruptions;
    }

    public UnavailableOfferings unavailableOfferings() {
        unavailableOfferings.review(inventory::find, provider::endedForShortage);
        return unavailableOfferings;
    }

    /** Like {@link #api()}, but refuses to act in any account except the one that a Machine was recorded in. */
    public CloudApi api(String expectedAccount) {
        return checked(api(), expectedAccount);
    }

    private static CloudApi checked(CloudApi api, String expectedAccount) {
        String actual = api.account();
        if (!actual.equals(expectedAccount)) {
            throw new CloudException(
                    CloudException.Kind.CREDENTIALS,
                    "WrongAccount",
                    ListingStatus.wrongAccount(actual, expectedAccount));
        }
        return api;
    }

    /** The reply goes into the inventory at once, since the cloud's reads may lag. */
    public Instance launch(LaunchRequest request) {
        String account = request.resolved().account();
        try {
            Instance instance = checked(clients.current(), account).launch(request);
            inventory.launched(account, instance, clock.instant());
            unavailableOfferings.accepted(instance, request.placement());
            return instance;
        } catch (CloudException e) {
            if (e.kind() == CloudException.Kind.CAPACITY || e.kind() == CloudException.Kind.QUOTA) {
                unavailableOfferings.markUnavailable(request.placement());
            }
            throw e;
        }
    }

    void tick(boolean readNotices) {
        reader.tick();
        if (readNotices) {
            interruptions.tick();
        }
    }

    void close() {
        readExecutor.execute(clients::close);
    }
}
