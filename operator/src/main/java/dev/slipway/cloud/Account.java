package dev.slipway.cloud;

import dev.slipway.api.Key;
import java.time.InstantSource;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One account in one region: its inventory, and separate lanes of threads for its calls, so that a queue of launches
 * never delays a termination.
 */
public final class Account {
    private final CloudProvider provider;
    private final Connection connection;
    private final InstantSource clock;
    private final Inventory inventory = new Inventory();
    private final InventoryReader reader;
    private final Executor launches;
    private final Executor changes;
    private final Executor reads;
    private final Executor consoles;
    private @Nullable CloudApi api;

    Account(
            CloudProvider provider,
            Connection connection,
            String installation,
            InstantSource clock,
            Clouds.Lanes lanes,
            Consumer<Key> wake) {
        this.provider = provider;
        this.connection = connection;
        this.clock = clock;
        this.launches = lanes.open(connection + " launch", 6);
        this.changes = lanes.open(connection + " change", 4);
        this.reads = lanes.open(connection + " read", 2);
        this.consoles = lanes.open(connection + " console", 2);
        this.reader = new InventoryReader(
                this::api, installation, inventory, clock, lanes.open(connection + " inventory", 1), wake);
    }

    public CloudProvider provider() {
        return provider;
    }

    public Inventory inventory() {
        return inventory;
    }

    /** Also brings the next listing forward. */
    public void wakeAfterListing(Key machine) {
        reader.wakeAfterListing(machine);
    }

    public Executor launches() {
        return launches;
    }

    public Executor changes() {
        return changes;
    }

    public Executor reads() {
        return reads;
    }

    public Executor consoles() {
        return consoles;
    }

    /** Blocks, so call it on one of the lanes. */
    public synchronized CloudApi api() {
        if (api == null) {
            api = provider.connect(connection);
        }
        return api;
    }

    /** Like {@link #api()}, but refuses to act in any account except the one that a Machine was recorded in. */
    public CloudApi api(String expectedAccount) {
        String actual = api().account();
        if (!actual.equals(expectedAccount)) {
            throw new CloudException(
                    CloudException.Kind.CREDENTIALS,
                    "WrongAccount",
                    Coverage.wrongAccount(actual, expectedAccount),
                    null);
        }
        return api();
    }

    /** The reply goes into the inventory at once, since the cloud's reads may lag. */
    public Instance launch(LaunchRequest request) {
        String account = request.resolved().account();
        Instance instance = api(account).launch(request);
        inventory.launched(account, instance, clock.instant());
        return instance;
    }

    void tick() {
        reader.tick();
    }

    void close() {
        reads.execute(this::disconnect);
    }

    private synchronized void disconnect() {
        if (api != null) {
            api.close();
            api = null;
        }
    }
}
