package dev.slipway.sim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.api.Key;
import dev.slipway.handoff.Handoffs;
import dev.slipway.kube.Json;
import dev.slipway.target.BootstrapToken;
import io.fabric8.kubernetes.api.model.Secret;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Provider;
import java.time.InstantSource;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.zip.GZIPInputStream;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.cms.CMSAuthEnvelopedData;
import org.bouncycastle.cms.jcajce.JceKeyAgreeAuthEnvelopedRecipient;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.pkcs.jcajce.JcaPKCS10CertificationRequestBuilder;

/** Does each running instance's side of its handoff, with the token in its user data. All of them share one key. */
public final class HandoffClients {
    private static final String DIRECTORY = "/etc/slipway/handoff/";
    private static final Provider CRYPTO = new BouncyCastleProvider();
    private static final KeyPair KEY = newKey();

    public Predicate<MemoryCloud.Vm> boots = vm -> true;
    public boolean receiptsAreLost;

    private final MemoryCloud cloud;
    private final MemoryCluster cluster;
    private final MemoryLeases leases;
    private final InstantSource clock;
    private final Map<String, Map<String, String>> received = new HashMap<>();

    HandoffClients(MemoryCloud cloud, MemoryCluster cluster, MemoryLeases leases, InstantSource clock) {
        this.cloud = cloud;
        this.cluster = cluster;
        this.leases = leases;
        this.clock = clock;
    }

    /** The files that came by handoff, by path. */
    public Map<String, String> received(MemoryCloud.Vm vm) {
        return received.getOrDefault(vm.id, Map.of());
    }

    public static KeyPair newKey() {
        return unchecked(() -> {
            KeyPairGenerator generator = KeyPairGenerator.getInstance("EC", CRYPTO);
            generator.initialize(256);
            return generator.generateKeyPair();
        });
    }

    public static String userData(MemoryCloud.Vm vm) {
        byte[] bytes = Base64.getDecoder().decode(vm.request.userDataBase64());
        return unchecked(() -> gunzip(bytes[0] == '{' ? ignitionConfig(bytes) : bytes));
    }

    private static byte[] ignitionConfig(byte[] outer) {
        String url = Json.read(new String(outer, UTF_8), JsonNode.class)
                .orElseThrow()
                .at("/ignition/config/replace/source")
                .asText();
        return Base64.getDecoder().decode(url.substring(url.indexOf(',') + 1));
    }

    void step() {
        for (MemoryCloud.Vm vm : cloud.running()) {
            Key name = Handoffs.name(
                    vm.request.identity().machine(), vm.request.identity().launchId());
            MemoryCluster.Token token = cluster.tokens.get(Handoffs.tokenId(name));
            if (token == null
                    || token.expiry().isBefore(clock.instant())
                    || !BootstrapToken.username(Handoffs.tokenId(name)).equals(leases.users.get(name))
                    // A deposed leader may grant the use of a Lease that its successor has deleted.
                    || leases.table.find(name).isEmpty()
                    || received.containsKey(vm.id)
                    || !boots.test(vm)) {
                continue;
            }
            if (leases.table.get(name.name()).getSpec().getHolderIdentity().isEmpty()) {
                assertThat(userData(vm)).contains(token.bearer());
                leases.table.edit(name.name(), "spec: {holderIdentity: '%s'}".formatted(unchecked(() -> claim(vm))));
            }
            cluster.secrets.find(name).ifPresent(reply -> {
                received.put(vm.id, unchecked(() -> open(reply)));
                if (!receiptsAreLost) {
                    leases.table.edit(name.name(), "metadata: {annotations: {slipway.dev/received: 'true'}}");
                }
            });
        }
    }

    private static String claim(MemoryCloud.Vm vm) throws Exception {
        Base64.Encoder base64 = Base64.getEncoder();
        StringBuilder claim =
                new StringBuilder(base64.encodeToString(KEY.getPublic().getEncoded()));
        for (JsonNode file : Yaml.read(JsonNode.class, userData(vm)).path("write_files")) {
            if (file.path("path").asText().equals(DIRECTORY + "keys")) {
                for (String line : file.path("content").asText().lines().toList()) {
                    String name = line.split(" ", 2)[0];
                    byte[] request = new JcaPKCS10CertificationRequestBuilder(
                                    new X500Name("CN=" + name), KEY.getPublic())
                            .build(new JcaContentSignerBuilder("SHA256withECDSA")
                                    .setProvider(CRYPTO)
                                    .build(KEY.getPrivate()))
                            .getEncoded();
                    claim.append(' ').append(name).append(':').append(base64.encodeToString(request));
                }
            }
        }
        return claim.toString();
    }

    private static Map<String, String> open(Secret reply) throws Exception {
        byte[] parcel = new CMSAuthEnvelopedData(
                        Base64.getDecoder().decode(reply.getData().get("reply")))
                .getRecipientInfos()
                .iterator()
                .next()
                .getContent(new JceKeyAgreeAuthEnvelopedRecipient(KEY.getPrivate()).setProvider(CRYPTO));
        return gunzip(parcel)
                .lines()
                .skip(1)
                .map(line -> line.split(" ", -1))
                .collect(Collectors.toMap(words -> text(words[2]), words -> text(words[3])));
    }

    private static String text(String base64) {
        return new String(Base64.getDecoder().decode(base64), UTF_8);
    }

    private static String gunzip(byte[] bytes) throws IOException {
        try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(bytes))) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    private static <T> T unchecked(java.util.concurrent.Callable<T> work) {
        try {
            return work.call();
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }
}
