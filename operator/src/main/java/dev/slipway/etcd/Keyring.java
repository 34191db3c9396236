package dev.slipway.etcd;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdClusterSpec;
import dev.slipway.api.Exceptions;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import dev.slipway.api.Names;
import dev.slipway.api.Risk;
import dev.slipway.etcd.client.ClientTls;
import dev.slipway.etcd.plan.Ledger;
import dev.slipway.kube.SecretTexts;
import dev.slipway.pki.Authority;
import dev.slipway.pki.Digests;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The cluster's CA, in its Secret. It is made once, and a missing one is never replaced: no member would trust the new one. */
final class Keyring {
    static final String CERTIFICATE = "tls.crt";
    static final String KEY = "tls.key";

    private static final Duration AUTHORITY_LASTS = Duration.ofDays(20 * 365);
    private static final Duration OWN_CERTIFICATE_LASTS = Duration.ofDays(2);

    private final EtcdSurroundings world;

    /** @param digest of the Secrets that they were read from */
    record Keys(String digest, Authority authority, Tenant.@Nullable Keyed tenant, ClientTls tls, Instant renewAt) {
        /** What the ledger pins. */
        String identity() {
            return authority.keyDigest() + (tenant == null ? "" : "." + tenant.keyDigest());
        }
    }

    Keyring(EtcdSurroundings world) {
        this.world = world;
    }

    /** @throws InvalidInputException when the Secret is missing or unusable */
    Keys keys(EtcdCluster cluster, Ledger ledger, ClusterMemory memory) {
        if (ledger.authority() == null) {
            memory.keys.forget();
        }
        Instant now = world.clock().instant();
        Keys keys = memory.keys.get(cluster.caSecret(), now, () -> read(cluster, memory, now));
        if (ledger.authority() != null && !ledger.authority().equals(keys.identity())) {
            memory.keys.forget();
            throw ledger.authority().startsWith(keys.authority().keyDigest() + ".")
                    ? unusableForTenant(
                            cluster, "holds other keys than those that the control plane has; put those back")
                    : unusable(cluster, "holds another key than the one that the members trust; put that one back");
        }
        return keys;
    }

    static Optional<Risk> risk(Observation seen) {
        return Risk.ofExpiringCa(
                CERTIFICATE + " of Secret " + seen.family().cluster().caSecret().name(),
                seen.authority().expiry(),
                seen.situation().now());
    }

    /** Whether the cluster has accepted a set of keys. */
    static boolean arePinned(EtcdCluster cluster) {
        try {
            return Ledger.of(cluster).map(Ledger::authority).isPresent();
        } catch (InvalidInputException e) {
            return false;
        }
    }

    boolean lacksASecret(EtcdCluster cluster) {
        return cluster.keySecrets().stream()
                .anyMatch(key -> world.objects().get(Secret.class, key).isEmpty());
    }

    /** Those that are Slipway's to make and to delete, since the user has named none in their place. */
    static List<Key> own(EtcdCluster cluster) {
        EtcdClusterSpec spec = cluster.getSpec();
        List<Key> own = new ArrayList<>();
        if (spec.certificates().caSecretName() == null) {
            own.add(cluster.caSecret());
        }
        if (spec.controlPlane() != null && spec.controlPlane().pkiSecretName() == null) {
            cluster.pkiSecret().ifPresent(own::add);
        }
        return own;
    }

    /** @return the Secret that it made, if one was missing */
    Optional<Key> createMissing(EtcdCluster cluster) {
        // A control plane's snapshot is useless under new keys.
        if (cluster.pkiSecret().isPresent() && cluster.getSpec().initialSnapshot() != null) {
            return Optional.empty();
        }
        Optional<Key> missing = own(cluster).stream()
                .filter(key -> world.objects().get(Secret.class, key).isEmpty())
                .findFirst();
        missing.ifPresent(key -> create(cluster, key));
        return missing;
    }

    private void create(EtcdCluster cluster, Key key) {
        Instant now = world.clock().instant();
        SecretBuilder secret = new SecretBuilder().withMetadata(Children.unowned(cluster, key));
        if (key.equals(cluster.caSecret())) {
            Authority.Pair pair = Authority.create(cluster.service().name() + "-ca", now, now.plus(AUTHORITY_LASTS));
            secret.withType("kubernetes.io/tls")
                    .withData(SecretTexts.encode(Map.of(CERTIFICATE, pair.certificate(), KEY, pair.key())));
        } else {
            secret.withData(SecretTexts.encode(world.tenant().newKeys(Names.of(cluster), now)));
        }
        world.objects().create(secret.build());
    }

    static String text(Secret secret, String name) {
        return SecretTexts.of(secret).getOrDefault(name, "");
    }

    private Keys read(EtcdCluster cluster, ClusterMemory memory, Instant now) {
        Secret secret = world.objects()
                .get(Secret.class, cluster.caSecret())
                .orElseThrow(() ->
                        unusable(cluster, "does not exist; create or restore it, with the CA's tls.crt and tls.key"));
        Authority.Pair pair = new Authority.Pair(text(secret, CERTIFICATE), text(secret, KEY));
        Optional<Map<String, String>> ofTenant = cluster.pkiSecret().map(key -> tenantTexts(cluster, key));
        String digest = Digests.sha256Hex((pair.certificate() + pair.key() + ofTenant).getBytes(UTF_8));
        Optional<Keys> known =
                memory.keys.last().filter(keys -> keys.digest().equals(digest) && now.isBefore(keys.renewAt()));
        if (known.isPresent()) {
            return known.get();
        }
        try {
            Authority authority = Authority.read(pair, now);
            Authority.Pair own =
                    authority.issue(new Authority.Leaf("slipway", List.of(), now, now.plus(OWN_CERTIFICATE_LASTS)));
            return new Keys(
                    digest,
                    authority,
                    ofTenant.map(texts -> open(cluster, texts, now)).orElse(null),
                    new ClientTls(authority.certificate(), own.certificate(), own.key()),
                    now.plus(OWN_CERTIFICATE_LASTS.dividedBy(2)));
        } catch (IllegalArgumentException e) {
            throw unusable(cluster, "must hold a CA in tls.crt and tls.key, but " + Exceptions.describe(e));
        }
    }

    private Map<String, String> tenantTexts(EtcdCluster cluster, Key key) {
        return SecretTexts.of(world.objects()
                .get(Secret.class, key)
                .orElseThrow(() -> unusableForTenant(
                        cluster,
                        "does not exist, and Slipway makes no new keys in its place; create it,"
                                + " or apply the keys.json that slipway backup fetch --identity writes")));
    }

    private Tenant.Keyed open(EtcdCluster cluster, Map<String, String> texts, Instant now) {
        try {
            return world.tenant().open(texts, now);
        } catch (IllegalArgumentException e) {
            throw unusableForTenant(cluster, "is unusable: " + Exceptions.describe(e));
        }
    }

    private static InvalidInputException unusableForTenant(EtcdCluster cluster, String why) {
        Key key = cluster.pkiSecret().orElseThrow();
        String secret = "Secret " + key.name();
        return own(cluster).contains(key)
                ? new InvalidInputException(secret, why)
                : new InvalidInputException("spec.controlPlane.pkiSecretName", secret + " " + why);
    }

    private static InvalidInputException unusable(EtcdCluster cluster, String why) {
        String secret = "Secret " + cluster.caSecret().name();
        return cluster.getSpec().certificates().caSecretName() == null
                ? new InvalidInputException(secret, why)
                : new InvalidInputException("spec.pki.caSecretName", secret + " " + why);
    }
}
