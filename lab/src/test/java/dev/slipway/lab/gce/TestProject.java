package dev.slipway.lab.gce;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.api.client.http.javanet.NetHttpTransport;
import com.google.api.client.json.gson.GsonFactory;
import com.google.api.services.compute.Compute;
import com.google.auth.http.HttpCredentialsAdapter;
import com.google.auth.oauth2.ServiceAccountCredentials;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.util.Base64;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Ways into the lab's GCE project. Every address in them is the lab's. */
public record TestProject(URI lab) {
    private static final String PRIVATE_KEY = newKey();

    private static String newKey() {
        try {
            var generator = KeyPairGenerator.getInstance("RSA");
            generator.initialize(2048);
            String key = Base64.getMimeEncoder()
                    .encodeToString(generator.generateKeyPair().getPrivate().getEncoded());
            return "-----BEGIN PRIVATE KEY-----\n" + key + "\n-----END PRIVATE KEY-----\n";
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    public URI endpoint() {
        return lab.resolve(GceFace.PREFIX);
    }

    public String key(String account) {
        return Documents.object()
                .put("type", "service_account")
                .put("client_id", "1")
                .put("client_email", account + "@" + GceCatalog.PROJECT + ".iam.gserviceaccount.com")
                .put("private_key_id", "1")
                .put("private_key", PRIVATE_KEY)
                .put("token_uri", endpoint() + "token")
                .toString();
    }

    public Map<String, String> secret(String account) {
        return Map.of("credentials.json", key(account), "endpoint", endpoint().toString());
    }

    /** The SDK as somebody else in the project would use it. */
    public Compute compute() throws IOException {
        var credentials = ServiceAccountCredentials.fromStream(
                        new ByteArrayInputStream(key("admin").getBytes(UTF_8)))
                .createScoped("https://www.googleapis.com/auth/compute");
        return new Compute.Builder(
                        new NetHttpTransport(),
                        GsonFactory.getDefaultInstance(),
                        new HttpCredentialsAdapter(credentials))
                .setApplicationName("test")
                .setRootUrl(endpoint().toString())
                .build();
    }

    public void grantOnly(String account, Set<String> permissions) {
        send(HttpRequest.newBuilder(endpoint().resolve("roles/" + account))
                .PUT(HttpRequest.BodyPublishers.ofString(String.join("\n", permissions))));
    }

    public Set<String> permissionsUsedBy(String account) {
        return send(HttpRequest.newBuilder(endpoint().resolve("permissions-used/" + account)))
                .lines()
                .collect(Collectors.toSet());
    }

    private static String send(HttpRequest.Builder request) {
        HttpResponse<String> reply = HttpClient.newHttpClient()
                .sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join();
        assertThat(reply.statusCode()).isEqualTo(200);
        return reply.body();
    }
}
