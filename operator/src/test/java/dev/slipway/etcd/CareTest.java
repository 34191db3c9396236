package dev.slipway.etcd;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.EtcdVersion;
import dev.slipway.etcd.client.EtcdClient.Alarm;
import dev.slipway.etcd.plan.Upgrades;
import dev.slipway.kube.Json;
import dev.slipway.kube.SecretTexts;
import dev.slipway.pki.Authority;
import dev.slipway.sim.MemoryEtcd;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import java.io.ByteArrayInputStream;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;

class CareTest {
    private static final long MIB = 1 << 20;

    @Test
    void defragmentsOneAtATimeWithPausesAndTheLeaderLast() {
        Scene scene = Scene.ready("");
        String leader = scene.leader();
        List<Instant> times = new ArrayList<>();
        scene.etcd.beforeChange = change -> times.add(scene.world.clock.instant());
        scene.group().servers.forEach(server -> server.bytes = 300 * MIB);
        scene.world.run(Duration.ofMinutes(5));
        assertThat(scene.verbs()).containsExactly("defragment", "defragment", "lead", "defragment");
        assertThat(scene.etcd.log).endsWith("defragment " + leader);
        assertThat(Duration.between(times.get(0), times.get(1))).isGreaterThanOrEqualTo(Duration.ofSeconds(30));
    }

    @Test
    void defragmentsNothingWhileAVoterIsDown() {
        Scene scene = Scene.ready("");
        scene.etcd.cutOff.add(scene.followers().get(0));
        scene.group().servers.forEach(server -> server.bytes = 300 * MIB);
        scene.assertFrozenFor(Duration.ofMinutes(4));
    }

    @Test
    void doesNotRepairAMemberThatIsBusyDefragmenting() {
        Scene scene = Scene.ready("repair: {unhealthyFor: 10s}");
        String busy = scene.followers().get(0);
        scene.group().named(busy).bytes = 300 * MIB;
        scene.etcd.beforeChange = change -> scene.etcd.unseen.add(busy);
        scene.until(() -> !scene.etcd.log.isEmpty());
        scene.world.run(Duration.ofMinutes(5));
        scene.etcd.unseen.clear();
        scene.settle();
        assertThat(scene.etcd.log).containsExactly("defragment " + busy);
    }

    @Test
    void compactsDefragmentsAndOnlyThenDisarms() {
        Scene scene = full(90 * MIB);
        scene.until(() -> scene.group().alarms.isEmpty());
        assertThat(scene.verbs()).containsExactly("defragment", "defragment", "lead", "defragment", "disarm");
        assertThat(scene.world.cloud.vms).hasSize(3);
    }

    @Test
    void saysWhenTheDataItselfIsTooBigAndRecoversOnceTheQuotaIsRaised() {
        Scene scene = full(0);
        assertThat(scene.await("NoSpace").message()).contains("100Mi", "spec.quota");
        assertThat(scene.cluster().getStatus().alarms()).containsExactly("NOSPACE");
        assertThat(scene.cluster().getStatus().healthyVoters()).isEqualTo(3);
        scene.assertFrozenFor(Duration.ofMinutes(5));
        scene.edit("spec: {quota: 1Gi}").settle();
        assertThat(scene.group().alarms).isEmpty();
    }

    @Test
    void replacesACorruptMember() {
        Scene scene = Scene.ready("");
        MemoryEtcd.Server corrupt = scene.group().named(scene.followers().get(0));
        corrupt.fingerprint = "other";
        scene.group().alarms.add(new Alarm(corrupt.id, Alarm.Kind.CORRUPT));
        scene.until(() -> scene.group().alarms.isEmpty());
        scene.settle();
        assertThat(scene.verbs()).containsExactly("remove", "disarm", "add", "promote");
        assertThat(scene.group().servers).doesNotContain(corrupt);
    }

    @Test
    void keepsAMemberThatACorruptLeaderBlames() {
        Scene scene = Scene.ready("");
        scene.group().leader.fingerprint = "other";
        scene.group().alarms.add(new Alarm(scene.group().named(scene.followers().get(0)).id, Alarm.Kind.CORRUPT));
        assertThat(scene.await("Corrupt").message()).contains(scene.leader() + " has other");
        scene.assertFrozenFor(Duration.ofMinutes(10));
    }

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
        assertThat(scene.await("AuthorityExpiring").message()).contains("Secret own", "2026-05-31");
        assertThat(scene.world.warnings).anyMatch(warning -> warning.startsWith("AuthorityExpiring"));
        scene.assertFrozenFor(Duration.ofMinutes(2));

        scene.edit("spec: {version: 3.5.15}").await("VersionRefused");
        scene.world.cluster.secrets.edit(
                "own", "data: " + Json.write(data(extended(own, now.plus(Duration.ofDays(900))))));
        scene.until(() -> !scene.voters().contains(first));
        assertThat(certificate(scene, scene.leader(), "peer").getNotAfter()).isAfter(now.plus(Duration.ofDays(400)));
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

    @ParameterizedTest
    @org.junit.jupiter.params.provider.CsvSource({
        "3.4.16, 3.5.16, ",
        "3.5.16, 3.5.32, ",
        "3.5.32, 3.6.4, ",
        ", 3.6.4, ",
        "3.5.16, 3.5.15, downgrade",
        "3.6.4, 3.5.32, downgrade",
        "3.4.16, 3.6.4, skips",
        "3.5.16, 3.6.4, 3.5.32",
        "3.4.16, 3.5.2, lose writes"
    })
    void refusesOnlyTheUpgradesThatEtcdCallsUnsafe(String running, String wanted, String refusal) {
        Optional<String> answer =
                Upgrades.refusal(running == null ? null : EtcdVersion.parse(running), EtcdVersion.parse(wanted));
        assertThat(answer.isPresent()).isEqualTo(refusal != null);
        answer.ifPresent(why -> assertThat(why).contains(refusal));
    }

    private static Scene full(long history) {
        Scene scene = Scene.ready("quota: 100Mi");
        for (MemoryEtcd.Server server : scene.group().servers) {
            server.bytes = 100 * MIB;
            server.bytesInUse = 100 * MIB;
            server.historyBytes = history;
        }
        scene.group().alarms.add(new Alarm(scene.group().leader.id, Alarm.Kind.NOSPACE));
        return scene;
    }

    private static Map<String, String> data(Authority.Pair pair) {
        return SecretTexts.encode(Map.of("tls.crt", pair.certificate(), "tls.key", pair.key()));
    }

    private static X509Certificate certificate(Scene scene, String machine, String name) {
        return parse(scene.world.claimants.received(scene.vm(machine)).get("/etc/etcd/pki/" + name + ".crt"));
    }

    private static X509Certificate parse(String pem) {
        try {
            return (X509Certificate) CertificateFactory.getInstance("X.509")
                    .generateCertificate(new ByteArrayInputStream(pem.getBytes(UTF_8)));
        } catch (CertificateException e) {
            throw new AssertionError(e);
        }
    }
}
