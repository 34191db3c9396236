package dev.slipway.lab.simulated;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.bouncycastle.cms.CMSAuthEnvelopedData;
import org.bouncycastle.cms.CMSException;
import org.bouncycastle.cms.jcajce.JceKeyAgreeAuthEnvelopedRecipient;

/** What the boot script does to get the files that its user data lacks: claim, fetch, decrypt, acknowledge. */
final class Handoff {
    private static final String DIRECTORY = "/etc/slipway/handoff/";

    private final Map<String, String> files;
    private final Console console;
    private final ApiConnection api;
    private final String token;
    private final String lease;
    private final String reply;
    private final KeyPair key = SigningRequests.newKey();
    private boolean claimed;
    private boolean received;

    Handoff(Map<String, String> userData, Console console) throws BootFailure, GeneralSecurityException, IOException {
        Map<String, String> access = JoinSettings.environment(JoinSettings.file(userData, DIRECTORY + "access.env"));
        this.files = new HashMap<>(userData);
        this.console = console;
        this.token = access.getOrDefault("HANDOFF_TOKEN", "");
        this.api = new ApiConnection(
                        JoinSettings.inLab(URI.create(access.getOrDefault("HANDOFF_SERVER", ""))),
                        Tls.anonymous(JoinSettings.file(userData, DIRECTORY + "ca.crt")))
                .bearing(token);
        String namespace = access.get("HANDOFF_NAMESPACE");
        this.lease = "/apis/coordination.k8s.io/v1/namespaces/" + namespace + "/leases/" + access.get("HANDOFF_NAME");
        this.reply = "/api/v1/namespaces/" + namespace + "/secrets/" + access.get("HANDOFF_NAME");
        console.print("slipway: step=handoff event=start");
    }

    static boolean isAskedFor(Map<String, String> userData) {
        return userData.containsKey(DIRECTORY + "access.env");
    }

    /** All of the instance's files, once the reply has come. */
    Optional<Map<String, String>> step() throws BootFailure, GeneralSecurityException, IOException {
        if (!claimed) {
            claim();
        }
        if (!received) {
            ApiConnection.Response answer = api.get(reply);
            if (answer.status() == 404) {
                return Optional.empty();
            }
            unpack(decrypt(
                    Base64.getDecoder().decode(answer.json().at("/data/reply").asText())));
        }
        api.write("PATCH", lease, Map.of("metadata", Map.of("annotations", Map.of("slipway.dev/received", "true"))))
                .check(401, 403, 404);
        api.close();
        console.print("slipway: step=handoff event=end");
        return Optional.of(files);
    }

    private void claim() throws GeneralSecurityException, IOException {
        Base64.Encoder base64 = Base64.getEncoder();
        StringBuilder claim =
                new StringBuilder(base64.encodeToString(key.getPublic().getEncoded()));
        for (String line : files.getOrDefault(DIRECTORY + "keys", "").lines().toList()) {
            String name = line.split(" ", 2)[0];
            claim.append(' ').append(name).append(':').append(base64.encodeToString(SigningRequests.forNewKey(name)));
        }
        String holder = "/spec/holderIdentity";
        api.write(
                        "PATCH",
                        lease,
                        List.of(
                                Map.of("op", "test", "path", holder, "value", ""),
                                Map.of("op", "add", "path", holder, "value", claim.toString())))
                .check(422);
        claimed = true;
    }

    private byte[] decrypt(byte[] envelope) throws BootFailure {
        try {
            return new CMSAuthEnvelopedData(envelope)
                    .getRecipientInfos()
                    .iterator()
                    .next()
                    .getContent(new JceKeyAgreeAuthEnvelopedRecipient(key.getPrivate())
                            .setProvider(SigningRequests.CRYPTO));
        } catch (CMSException e) {
            throw new BootFailure("the handoff's reply is not for this machine's key");
        }
    }

    private void unpack(byte[] parcel) throws BootFailure, IOException {
        List<String> lines =
                new String(UserDataFiles.gunzip(parcel), UTF_8).lines().toList();
        if (!lines.get(0).equals(token)) {
            throw new BootFailure("the handoff's reply is not from the operator");
        }
        for (String line : lines.subList(1, lines.size())) {
            String[] words = line.split(" ", -1);
            files.put(text(words[2]), text(words[3]));
        }
        received = true;
    }

    private static String text(String base64) {
        return new String(Base64.getDecoder().decode(base64), UTF_8);
    }
}
