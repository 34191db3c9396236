package dev.slipway.sim;

import dev.slipway.api.Key;
import dev.slipway.kube.HandoffLeases;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.api.model.coordination.v1.LeaseBuilder;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** The handoffs' Leases, and who may use each. */
public final class MemoryLeases implements HandoffLeases {
    public final Table<Lease> table;
    public final Map<Key, String> users = new HashMap<>();

    private final Effects effects;

    MemoryLeases(Effects effects, InstantSource clock) {
        this.effects = effects;
        this.table = new Table<>(Lease.class, clock);
    }

    @Override
    public void open(Key name, String username, HasMetadata owner) {
        Lease lease = new LeaseBuilder()
                .withNewMetadata()
                .withNamespace(name.namespace())
                .withName(name.name())
                .endMetadata()
                .withNewSpec()
                .withHolderIdentity("")
                .endSpec()
                .build();
        effects.perform("create Lease", () -> table.find(name).orElseGet(() -> table.create(lease)));
        effects.run("grant", () -> users.put(name, username));
    }

    @Override
    public Optional<Lease> find(Key name) {
        return effects.watch(table).find(name);
    }

    @Override
    public void close(Key name) {
        effects.run("withdraw", () -> users.remove(name));
        effects.run("delete Lease", () -> table.delete(name));
    }

    @Override
    public void onChange(Consumer<Key> listener) {
        effects.watch(table).listeners.add(lease -> listener.accept(Key.of(lease)));
    }
}
