package dev.slipway.etcd;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdClusterSpec;
import dev.slipway.api.ExceptionMessages;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import dev.slipway.api.Names;
import dev.slipway.api.Risk;
import dev.slipway.etcd.client.ClientTls;
import dev.slipway.etcd.machine.ColocatedControlPlane;
import dev.slipway.etcd.machine.ResourceFactory;
import dev.slipway.etcd.plan.Ledger;
import dev.slipway.kube.SecretTexts;
import dev.slipway.pki.CertificateAuthority;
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

/** Creates the cluster's CA once, and reads it. A lost CA is never replaced: no member would trust a new one. */
public record EtcdCa(EtcdContext context) {
    static final String CERTIFICATE = "tls.crt";
    public static final String KEY = "tls.key";

    private static final Duration AUTHORITY_LASTS = Duration.ofDays(20 * 365);
    private static final Duration OWN_CERTIFICATE_LASTS = Duration.ofDays(2);

    public record Keys(
            String digest,
            CertificateAuthority authority,
            ColocatedControlPlane.@Nullable Keyed controlPlane,
            ClientTls tls,
            Instant renewAt) {
        /** The ledger pins this value. */
        String identity() {
            return authority.keyDigest() + (controlPlane == null ? "" : "." + controlPlane.keyDigest());
        }
    }

    Keys keys(EtcdCluster cluster, Ledger ledger, EtcdControllerState memory) {
        Keys keys = ledger.authority() == null ? null : memory.recentKeys.getIfPresent(cluster.caSecret());
        if (keys == null) {
            memory.recentKeys.invalidateAll();
            keys = read(cluster, memory.lastKeys, context.clock().instant());
            memory.lastKeys = keys;
            memory.recentKeys.put(cluster.caSecret(), keys);
        }
        if (ledger.authority() != null && !ledger.authority().equals(keys.identity())) {
            memory.recentKeys.invalidateAll();
            throw ledger.authority().startsWith(keys.authority().keyDigest() + ".")
                    ? unusablePki(cluster, "holds other keys than those that the control plane has; put those back")
                    : unusable(cluster, "holds another key than the one that the members trust; put that one back");
        }
        return keys;
    }

    static Optional<Risk> risk(ReconcileInput input) {
        String ca = CERTIFICATE + " of Secret "
                + input.resources().cluster().caSecret().name();
        return Risk.ofExpiringCa(
                ca, input.authority().expiry(), input.observation().now());
    }

    static boolean arePinned(EtcdCluster cluster) {
        try {
            return Ledger.of(cluster).map(Ledger::authority).isPresent();
        } catch (InvalidInputException e) {
            return false;
        }
    }

    boolean lacksASecret(EtcdCluster cluster) {
        return cluster.keySecrets().stream()
                .anyMatch(key -> context.objects().get(Secret.class, key).isEmpty());
    }

    /** Slipway creates and deletes only the Secrets that the user has not named. */
    static List<Key> own(EtcdCluster cluster) {
        EtcdClusterSpec spec = cluster.getSpec();
        List<Key> own = new ArrayList<>();
        if (spec.pkiOrDefault().caSecretName() == null) {
            own.add(cluster.caSecret());
        }
        if (spec.controlPlane() != null && spec.controlPlane().pkiSecretName() == null) {
            cluster.pkiSecret().ifPresent(own::add);
        }
        return own;
    }

    /** Creates at most one Secret, and returns its key. */
    Optional<Key> createMissing(EtcdCluster cluster) {
        // A control plane's snapshot is useless under new keys.
        if (cluster.pkiSecret().isPresent() && cluster.getSpec().initialSnapshot() != null) {
            return Optional.empty();
        }
        Optional<Key> missing = own(cluster).stream()
                .filter(key -> context.objects().get(Secret.class, key).isEmpty())
                .findFirst();
        missing.ifPresent(key -> create(cluster, key));
        return missing;
    }

    private void create(EtcdCluster cluster, Key key) {
        Instant now = context.clock().instant();
        SecretBuilder secret = new SecretBuilder().withMetadata(ResourceFactory.unowned(cluster, key));
        if (key.equals(cluster.caSecret())) {
            CertificateAuthority.Pair pair =
                    CertificateAuthority.create(cluster.service().name() + "-ca", now, now.plus(AUTHORITY_LASTS));
            secret.withType("kubernetes.io/tls")
                    .withData(SecretTexts.encode(Map.of(CERTIFICATE, pair.certificate(), KEY, pair.key())));
        } else {
            secret.withData(SecretTexts.encode(context.controlPlane().newKeys(Names.of(cluster), now)));
        }
        context.objects().create(secret.build());
    }

    static String text(Secret secret, String name) {
        return SecretTexts.of(secret).getOrDefault(name, "");
    }

    Keys read(EtcdCluster cluster, @Nullable Keys last, Instant now) {
        Secret secret = context.objects()
                .get(Secret.class, cluster.caSecret())
                .orElseThrow(() ->
                        unusable(cluster, "does not exist; create or restore it, with the CA's tls.crt and tls.key"));
        CertificateAuthority.Pair pair = new CertificateAuthority.Pair(text(secret, CERTIFICATE), text(secret, KEY));
        Optional<Map<String, String>> pki = cluster.pkiSecret().map(key -> pkiTexts(cluster, key));
        String digest = Digests.sha256Hex((pair.certificate() + pair.key() + pki).getBytes(UTF_8));
        if (last != null && last.digest().equals(digest) && now.isBefore(last.renewAt())) {
            return last;
        }
        try {
            CertificateAuthority authority = CertificateAuthority.read(pair, now);
            CertificateAuthority.Pair own = authority.issue(
                    new CertificateAuthority.Leaf("slipway", List.of(), now, now.plus(OWN_CERTIFICATE_LASTS)));
            return new Keys(
                    digest,
                    authority,
                    pki.map(texts -> open(cluster, texts, now)).orElse(null),
                    new ClientTls(authority.certificate(), own.certificate(), own.key()),
                    now.plus(OWN_CERTIFICATE_LASTS.dividedBy(2)));
        } catch (IllegalArgumentException e) {
            throw unusable(cluster, "must hold a CA in tls.crt and tls.key, but " + ExceptionMessages.describe(e));
        }
    }

    private Map<String, String> pkiTexts(EtcdCluster cluster, Key key) {
        return SecretTexts.of(context.objects()
                .get(Secret.class, key)
                .orElseThrow(() -> unusablePki(
                        cluster,
                        "does not exist, and Slipway makes no new keys in its place; create it,"
                                + " or apply the keys.json that slipway backup fetch --identity writes")));
    }

    private ColocatedControlPlane.Keyed open(EtcdCluster cluster, Map<String, String> texts, Instant now) {
        try {
            return context.controlPlane().open(texts, now);
        } catch (IllegalArgumentException e) {
            throw unusablePki(cluster, "is unusable: " + ExceptionMessages.describe(e));
        }
    }

    private static InvalidInputException unusablePki(EtcdCluster cluster, String why) {
        Key key = cluster.pkiSecret().orElseThrow();
        String secret = "Secret " + key.name();
        return own(cluster).contains(key)
                ? new InvalidInputException(secret, why)
                : new InvalidInputException("spec.controlPlane.pkiSecretName", secret + " " + why);
    }

    private static InvalidInputException unusable(EtcdCluster cluster, String why) {
        String secret = "Secret " + cluster.caSecret().name();
        return cluster.getSpec().pkiOrDefault().caSecretName() == null
                ? new InvalidInputException(secret, why)
                : new InvalidInputException("spec.pki.caSecretName", secret + " " + why);
    }
}
