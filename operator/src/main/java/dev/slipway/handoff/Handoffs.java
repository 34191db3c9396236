package dev.slipway.handoff;

import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.bootstrap.HandoffAccess;
import dev.slipway.kube.ConfigObjects;
import dev.slipway.kube.HandoffLeases;
import dev.slipway.kube.OwnerReferences;
import dev.slipway.target.BootstrapToken;
import dev.slipway.target.Target;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import java.time.Instant;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The operator's side of handoffs. Each belongs to one launch, and has a reply that only the claimant can decrypt. Every
 * method is safe to repeat.
 */
public final class Handoffs {
    private static final String REPLY = "reply";

    private final HandoffChannel channel;
    private final ConfigObjects objects;

    /**
     * What the machine has written. It can write again, so a claim counts only once it has been recorded.
     *
     * @param obstacle why the channel hears no more from the machine, if it knows
     */
    public record Written(
            @Nullable String claim,
            boolean receipt,
            @Nullable String obstacle) {
        public static final Written NOTHING = new Written(null, false, null);
    }

    /** @param home the cluster that the operator runs against */
    public Handoffs(Target home, HandoffLeases leases, ConfigObjects objects) {
        this(new LeaseChannel(home, leases), objects);
    }

    public Handoffs(HandoffChannel channel, ConfigObjects objects) {
        this.channel = channel;
        this.objects = objects;
    }

    public static Key name(Key machine, String launchId) {
        return machine.sibling("slipway-handoff-" + launchId);
    }

    public static String tokenId(Key handoff) {
        return BootstrapToken.idFor(handoff.name());
    }

    /** Returns the encrypted reply, in base64, from the answer until the handoff is closed. */
    public static Optional<String> reply(ConfigObjects objects, Key handoff) {
        return objects.secret(handoff).map(secret -> secret.getData().get(REPLY));
    }

    /** @param key the secret of the revision that is launched */
    public HandoffAccess access(Key handoff, byte[] key) {
        return channel.access(handoff, key);
    }

    public void open(Key handoff, Machine machine, byte[] key, Instant expiry) {
        channel.open(handoff, machine, key, expiry);
    }

    public Optional<Written> written(Key handoff) {
        return channel.written(handoff);
    }

    public Map<String, byte[]> supplied(Key handoff) {
        return new HandoffSupplies(objects).read(handoff);
    }

    /** A second answer changes nothing. */
    public void answer(Key handoff, Machine machine, HandoffClaim claim, byte[] parcel) {
        objects.createIfAbsent(
                secret(handoff, machine, Map.of(REPLY, claim.envelope().seal(parcel))));
    }

    public void close(Key handoff) {
        channel.close(handoff, () -> {
            objects.deleteSecret(handoff);
            objects.deleteSecret(HandoffSupplies.name(handoff));
        });
    }

    public void onChange(Consumer<Key> listener) {
        channel.onChange(listener);
    }

    public Instant attendedSince() {
        return channel.attendedSince();
    }

    static Secret secret(Key name, Machine owner, Map<String, byte[]> data) {
        SecretBuilder secret = new SecretBuilder()
                .withNewMetadata()
                .withNamespace(name.namespace())
                .withName(name.name())
                .addToLabels("app.kubernetes.io/managed-by", "slipway")
                .withOwnerReferences(OwnerReferences.controlledBy(owner))
                .endMetadata()
                .withType("slipway.dev/handoff")
                .withImmutable(true);
        data.forEach((key, value) -> secret.addToData(key, Base64.getEncoder().encodeToString(value)));
        return secret.build();
    }
}
