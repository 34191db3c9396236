package dev.slipway.cloud;

import dev.slipway.api.Key;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one {@link Inventory} current. A larger fleet is listed less often; what is followed is read in between. */
final class InventoryReader {
    private static final Logger log = LoggerFactory.getLogger(InventoryReader.class);
    private static final Duration SHORTEST_PERIOD = Duration.ofSeconds(10);
    private static final Duration LONGEST_PERIOD = Duration.ofMinutes(2);
    private static final Duration PERIOD_PER_INSTANCE = Duration.ofMillis(50);
    private static final Duration FOLLOW_PERIOD = Duration.ofSeconds(2);

    private final Supplier<CloudApi> api;
    private final String installation;
    private final Inventory inventory;
    private final InstantSource clock;
    private final Executor executor;
    private final Consumer<Key> wake;
    private final AtomicBoolean reading = new AtomicBoolean();
    private final Set<Key> waiting = ConcurrentHashMap.newKeySet();
    private volatile Instant listedAt = Instant.EPOCH;
    private volatile Instant nextRead = Instant.EPOCH;
    private int failures;

    InventoryReader(
            Supplier<CloudApi> api,
            String installation,
            Inventory inventory,
            InstantSource clock,
            Executor executor,
            Consumer<Key> wake) {
        this.api = api;
        this.installation = installation;
        this.inventory = inventory;
        this.clock = clock;
        this.executor = executor;
        this.wake = wake;
    }

    void wakeAfterListing(Key machine) {
        waiting.add(machine);
    }

    /** Starts a read if one is due. */
    void tick() {
        Instant now = clock.instant();
        if (now.isBefore(nextRead) || !reading.compareAndSet(false, true)) {
            return;
        }
        executor.execute(() -> {
            try {
                read(now);
                failures = 0;
                nextRead = clock.instant().plus(FOLLOW_PERIOD);
            } catch (RuntimeException e) {
                log.warn("Could not read the cloud's instances: {}", e.getMessage());
                inventory.failed(CloudException.of(e));
                nextRead = clock.instant().plus(Backoff.CALLS.after(++failures));
            } finally {
                reading.set(false);
            }
        });
    }

    private void read(Instant began) {
        if (failures > 0 || !began.isBefore(nextListing())) {
            list(began);
            return;
        }
        List<String> followed = inventory.followed(began);
        if (!followed.isEmpty()) {
            String account = api.get().account();
            List<Instance> found = api.get().describe(followed);
            inventory.described(unchanged(account), began, found, followed).forEach(wake);
        }
    }

    private Instant nextListing() {
        Duration period = (waiting.isEmpty() ? SHORTEST_PERIOD : Duration.ZERO)
                .plus(PERIOD_PER_INSTANCE.multipliedBy(inventory.size()));
        return listedAt.plus(Collections.min(List.of(period, LONGEST_PERIOD)));
    }

    private void list(Instant began) {
        String account = api.get().account();
        List<Instance> found = new ArrayList<>(api.get().list(installation));
        List<String> unlisted =
                inventory.askedAfterBesides(found.stream().map(Instance::id).collect(Collectors.toSet()));
        if (!unlisted.isEmpty()) {
            found.addAll(api.get().describe(unlisted));
        }
        inventory.listed(unchanged(account), began, found, unlisted).forEach(wake);
        listedAt = clock.instant();
        for (Key machine : List.copyOf(waiting)) {
            waiting.remove(machine);
            wake.accept(machine);
        }
    }

    /** Credentials can be swapped in mid-read, and another account's answer proves nothing. */
    private String unchanged(String account) {
        if (!api.get().account().equals(account)) {
            throw new CloudException(
                    CloudException.Kind.CREDENTIALS,
                    "AccountChanged",
                    "the credentials changed account during a read",
                    null);
        }
        return account;
    }
}
