package dev.slipway.etcd;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.Condition;
import dev.slipway.kube.Json;
import dev.slipway.kube.SecretTexts;
import dev.slipway.pki.Authority;
import dev.slipway.pki.Certificates;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import java.util.List;
import java.util.Map;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.junit.jupiter.api.Test;

class CertificatesTest {

    @Test
    void noCertificateEverComesNearItsEnd() {
        Scene scene = Scene.ready("pki: {certificateLifetime: 10m}");
        List<String> first = scene.voters();
        for (int checks = 0; checks < 60; checks++) {
            scene.world.run(Duration.ofSeconds(20));
            Instant soon = scene.world.clock.instant().plusSeconds(60);
            assertThat(scene.group().voters())
                    .allSatisfy(voter -> assertThat(
                                    certificate(scene, voter.name(), "peer").getNotAfter())
                            .isAfter(soon));
            assertThat(parse(Keyring.text(scene.world.cluster.secrets.get("main-etcd-client"), "tls.crt"))
                            .getNotAfter())
                    .isAfter(soon);
        }
        assertThat(scene.voters()).doesNotContainAnyElementsOf(first);
    }

    @Test
    void certificatesThatEndWithTheAuthorityAreRenewedOnlyOnceItIsEvenWhileARollIsRefused() throws Exception {
        Scene scene = new Scene();
        Instant now = scene.world.clock.instant();
        Authority.Pair own = giveAuthority(scene, now.plus(Duration.ofDays(90)));
        scene.apply("replicas: 1, pki: {caSecretName: own}").settle();
        assertThat(scene.verdict().reason()).isEqualTo("Healthy");
        String first = scene.leader();

        scene.world.pause(Duration.ofDays(70));
        scene.world.run(Duration.ofSeconds(15));
        assertThat(Condition.find(scene.cluster().getStatus().conditions(), "CAExpiring")
                        .orElseThrow()
                        .message())
                .contains("Secret own", "2026-05-31");
        assertThat(scene.world.warnings).anyMatch(warning -> warning.startsWith("AuthorityExpiring"));
        scene.assertFrozenFor(Duration.ofMinutes(2));

        scene.edit("spec: {version: 3.5.15}").await("VersionRefused");
        scene.world.cluster.secrets.edit(
                "own", "data: " + Json.write(data(extended(own, now.plus(Duration.ofDays(900))))));
        scene.until(() -> !scene.voters().contains(first));
        assertThat(certificate(scene, scene.leader(), "peer").getNotAfter()).isAfter(now.plus(Duration.ofDays(400)));
    }

    @Test
    void signsWithTheUsersAuthorityOnlyForTheMachinesOwnAddress() throws Exception {
        Scene scene = new Scene();
        Instant now = scene.world.clock.instant();
        Authority.Pair own = giveAuthority(scene, now.plus(Duration.ofDays(100)));
        scene.apply("replicas: 1, pki: {caSecretName: own}").settle();
        X509Certificate peer = certificate(scene, scene.leader(), "peer");
        peer.verify(parse(own.certificate()).getPublicKey());
        assertThat(peer.getSubjectAlternativeNames()).containsExactly(List.of(7, scene.vm(scene.leader()).address));
        assertThat(peer.getNotAfter()).isEqualTo(parse(own.certificate()).getNotAfter());
        Secret client = scene.world.cluster.secrets.get("main-etcd-client");
        assertThat(Keyring.text(client, "endpoints")).isEqualTo("https://127.0.0.2:2379");
        assertThat(parse(Keyring.text(client, "tls.crt")).getExtendedKeyUsage()).containsExactly("1.3.6.1.5.5.7.3.2");

        scene.world.cluster.secrets.edit(
                "own", "data: " + Json.write(data(Authority.create("own", now, now.plus(Duration.ofDays(100))))));
        assertThat(scene.await("InvalidSpec").message()).contains("another key");
        scene.assertFrozenFor(Duration.ofMinutes(10));
    }

    @SuppressWarnings("JavaUtilDate") // Bouncy Castle's API.
    private static Authority.Pair extended(Authority.Pair pair, Instant until) throws Exception {
        X509CertificateHolder old =
                new X509CertificateHolder(parse(pair.certificate()).getEncoded());
        var builder = new X509v3CertificateBuilder(
                        old.getSubject(),
                        old.getSerialNumber(),
                        old.getNotBefore(),
                        Date.from(until),
                        old.getSubject(),
                        old.getSubjectPublicKeyInfo())
                .addExtension(old.getExtension(Extension.basicConstraints));
        PrivateKey key = KeyFactory.getInstance("EC")
                .generatePrivate(new PKCS8EncodedKeySpec(
                        Base64.getMimeDecoder().decode(pair.key().replaceAll("-----.*-----", ""))));
        byte[] der = builder.build(new JcaContentSignerBuilder("SHA256withECDSA").build(key))
                .getEncoded();
        return new Authority.Pair(
                "-----BEGIN CERTIFICATE-----\n" + Base64.getMimeEncoder().encodeToString(der)
                        + "\n-----END CERTIFICATE-----\n",
                pair.key());
    }

    private static Authority.Pair giveAuthority(Scene scene, Instant until) {
        Authority.Pair own = Authority.create("own", scene.world.clock.instant(), until);
        scene.world.cluster.secrets.create(new SecretBuilder()
                .withNewMetadata()
                .withNamespace("default")
                .withName("own")
                .endMetadata()
                .withData(data(own))
                .build());
        return own;
    }

    private static Map<String, String> data(Authority.Pair pair) {
        return SecretTexts.encode(Map.of("tls.crt", pair.certificate(), "tls.key", pair.key()));
    }

    private static X509Certificate certificate(Scene scene, String machine, String name) {
        return parse(scene.world.claimants.received(scene.vm(machine)).get("/etc/etcd/pki/" + name + ".crt"));
    }

    private static X509Certificate parse(String pem) {
        return Certificates.read(pem).orElseThrow();
    }
}
