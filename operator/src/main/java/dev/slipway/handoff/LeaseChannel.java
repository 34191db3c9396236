package dev.slipway.handoff;

import com.google.common.base.Strings;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.Names;
import dev.slipway.bootstrap.HandoffAccess;
import dev.slipway.kube.HandoffLeases;
import dev.slipway.target.BootstrapToken;
import dev.slipway.target.ClusterInfo;
import dev.slipway.target.Target;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;

/** Handoffs on the operator's API server. Each has a token, which alone may write its Lease and read its reply. */
record LeaseChannel(Target home, HandoffLeases leases) implements HandoffChannel {
    private static final String RECEIPT = "slipway.dev/received";

    @Override
    public HandoffAccess access(Key handoff, byte[] key) {
        ClusterInfo cluster = home.discovery().info();
        String token = BootstrapToken.derive(key, handoff.name()).bearer();
        return new HandoffAccess(cluster.server(), cluster.caPem(), token, handoff);
    }

    @Override
    public void open(Key handoff, Machine machine, byte[] key, Instant expiry) {
        leases.open(handoff, BootstrapToken.username(Handoffs.tokenId(handoff)), machine);
        home.bootstrapApi().putHandoffToken(BootstrapToken.derive(key, handoff.name()), expiry, Key.of(machine));
    }

    @Override
    public Optional<Handoffs.Written> written(Key handoff) {
        return leases.find(handoff).map(lease -> {
            String holder = lease.getSpec() == null ? null : lease.getSpec().getHolderIdentity();
            return new Handoffs.Written(Strings.emptyToNull(holder), Names.isSet(lease, RECEIPT), null);
        });
    }

    @Override
    public void close(Key handoff, Runnable deleteSecrets) {
        home.bootstrapApi().revokeToken(Handoffs.tokenId(handoff));
        try {
            deleteSecrets.run();
            leases.close(handoff);
        } catch (KubernetesClientException e) {
            // Deleting a namespace removes the operator's RoleBinding. These objects are deleted with their Machine
            // anyway.
            if (e.getCode() != 403) {
                throw e;
            }
        }
    }

    @Override
    public void onChange(Consumer<Key> listener) {
        leases.onChange(listener);
    }
}
