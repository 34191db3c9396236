package dev.slipway.etcd;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.api.EtcdCluster;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Verdict;
import dev.slipway.etcd.client.ClientTls;
import dev.slipway.pki.Authority;
import dev.slipway.pki.Digests;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The cluster's CA, in its Secret. It is made once, and a missing one is never replaced: no member would trust the new one. */
final class Keyring {
    static final String CERTIFICATE = "tls.crt";
    static final String KEY = "tls.key";

    private static final Duration AUTHORITY_LASTS = Duration.ofDays(20 * 365);
    private static final Duration OWN_CERTIFICATE_LASTS = Duration.ofDays(2);

    static final String EXPIRING = "AuthorityExpiring";
    private static final Duration NOTICE = Duration.ofDays(30);

    private final EtcdSurroundings world;

    Keyring(EtcdSurroundings world) {
        this.world = world;
    }

    /** @throws InvalidInputException when the Secret is missing or unusable */
    ClusterMemory.Keys keys(EtcdCluster cluster, Ledger ledger, ClusterMemory memory) {
        if (ledger.authority() == null) {
            memory.keys.forget();
        }
        Instant now = world.clock().instant();
        ClusterMemory.Keys keys = memory.keys.get(cluster.caSecret(), now, () -> read(cluster, memory, now));
        if (ledger.authority() != null
                && !ledger.authority().equals(keys.authority().keyDigest())) {
            memory.keys.forget();
            throw unusable(cluster, "holds another key than the one that the members trust; put that one back");
        }
        return keys;
    }

    /** Only the user can renew the CA. The cluster stays Ready, since a restore or a parent may be waiting for that. */
    static Optional<Verdict> notice(Observation seen) {
        Instant expiry = seen.authority().expiry();
        return seen.situation().now().isBefore(expiry.minus(NOTICE))
                ? Optional.empty()
                : Optional.of(Verdict.ready(
                        EXPIRING,
                        "the CA's certificate expires at " + expiry
                                + ", and every other with it. Put a new one for the same key in Secret "
                                + seen.family().cluster().caSecret().name()
                                + ", in time for the members to be replaced"));
    }

    boolean exists(EtcdCluster cluster) {
        return world.objects().get(Secret.class, cluster.caSecret()).isPresent();
    }

    void create(EtcdCluster cluster) {
        Instant now = world.clock().instant();
        Authority.Pair pair = Authority.create(cluster.service().name() + "-ca", now, now.plus(AUTHORITY_LASTS));
        world.objects()
                .create(new SecretBuilder()
                        .withMetadata(Children.unowned(cluster, cluster.caSecret()))
                        .withType("kubernetes.io/tls")
                        .withData(encode(Map.of(CERTIFICATE, pair.certificate(), KEY, pair.key())))
                        .build());
    }

    static Map<String, String> encode(Map<String, String> texts) {
        Map<String, String> data = new TreeMap<>();
        texts.forEach((name, text) -> data.put(name, Base64.getEncoder().encodeToString(text.getBytes(UTF_8))));
        return data;
    }

    static String text(Secret secret, String name) {
        return new String(Base64.getDecoder().decode(secret.getData().getOrDefault(name, "")), UTF_8);
    }

    private ClusterMemory.Keys read(EtcdCluster cluster, ClusterMemory memory, Instant now) {
        Secret secret = world.objects()
                .get(Secret.class, cluster.caSecret())
                .orElseThrow(() ->
                        unusable(cluster, "does not exist; create or restore it, with the CA's tls.crt and tls.key"));
        Authority.Pair pair = new Authority.Pair(text(secret, CERTIFICATE), text(secret, KEY));
        String digest = Digests.sha256Hex((pair.certificate() + pair.key()).getBytes(UTF_8));
        Optional<ClusterMemory.Keys> known =
                memory.keys.last().filter(keys -> keys.digest().equals(digest) && now.isBefore(keys.renewAt()));
        if (known.isPresent()) {
            return known.get();
        }
        try {
            Authority authority = Authority.read(pair, now);
            Authority.Pair own =
                    authority.issue(new Authority.Leaf("slipway", List.of(), now, now.plus(OWN_CERTIFICATE_LASTS)));
            return new ClusterMemory.Keys(
                    digest,
                    authority,
                    new ClientTls(authority.certificate(), own.certificate(), own.key()),
                    now.plus(OWN_CERTIFICATE_LASTS.dividedBy(2)));
        } catch (IllegalArgumentException e) {
            throw unusable(cluster, "must hold a CA in tls.crt and tls.key, but " + e.getMessage());
        }
    }

    private static InvalidInputException unusable(EtcdCluster cluster, String why) {
        String secret = "Secret " + cluster.caSecret().name();
        return cluster.getSpec().certificates().caSecretName() == null
                ? new InvalidInputException(secret, why)
                : new InvalidInputException("spec.pki.caSecretName", secret + " " + why);
    }
}
