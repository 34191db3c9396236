package dev.slipway.cluster.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.slipway.api.EndpointSpec;
import dev.slipway.api.ExceptionMessages;
import dev.slipway.api.KubernetesVersion;
import dev.slipway.etcd.client.ClientTls;
import dev.slipway.kube.Json;
import dev.slipway.pki.CertificateAuthority;
import dev.slipway.pki.TlsContexts;
import dev.slipway.route.Route;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.stream.Collectors;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLSocketFactory;

public final class HttpsApiServers implements ApiServers {
    private static final int CONNECT_MILLIS = 3_000;
    private static final int READ_MILLIS = 8_000;
    private static final int LONGEST_BODY = 16 * 1024;
    private static final int CHECKS_NAMED = 3;

    /** The JDK reuses a connection only with the same socket factory. */
    private final Cache<ClientTls, SSLSocketFactory> sockets =
            CacheBuilder.newBuilder().maximumSize(256).build();

    private final Route route;

    private record Reply(int status, String body) {}

    public HttpsApiServers(Route route) {
        this.route = route;
    }

    @Override
    public Answer ask(String address, ClientTls credentials) {
        try {
            Reply ready = get(address, "/readyz", credentials);
            if (ready.status() != 200) {
                return Answer.unready(failedChecks(ready));
            }
            return Json.read(get(address, "/version", credentials).body(), JsonNode.class)
                    .map(version -> Answer.ready(
                            KubernetesVersion.parse(version.path("gitVersion").asText())))
                    .orElseGet(() -> Answer.unready("/version is unreadable"));
        } catch (IOException | IllegalArgumentException e) {
            return Answer.unready("the operator gets nothing from port " + EndpointSpec.MACHINE_PORT + " of " + address
                    + ": " + ExceptionMessages.describe(e));
        }
    }

    private static String failedChecks(Reply reply) {
        String checks = reply.body()
                .lines()
                .filter(line -> line.startsWith("[-]"))
                .limit(CHECKS_NAMED)
                .map(line -> line.substring("[-]".length()).split(" ", 2)[0])
                .collect(Collectors.joining(", "));
        return checks.isEmpty() ? "/readyz answers with status " + reply.status() : "/readyz fails at " + checks;
    }

    private Reply get(String address, String path, ClientTls credentials) throws IOException {
        String server = new EndpointSpec(address, null).url();
        var connection = (HttpsURLConnection) URI.create(server + path).toURL().openConnection(route.proxy());
        connection.setSSLSocketFactory(sockets.asMap().computeIfAbsent(credentials, HttpsApiServers::newSockets));
        connection.setInstanceFollowRedirects(false);
        connection.setRequestProperty("Accept", "*/*");
        connection.setConnectTimeout(CONNECT_MILLIS);
        connection.setReadTimeout(READ_MILLIS);
        int status = connection.getResponseCode();
        try (InputStream body = status < 400 ? connection.getInputStream() : connection.getErrorStream()) {
            return new Reply(status, body == null ? "" : new String(body.readNBytes(LONGEST_BODY), UTF_8));
        }
    }

    private static SSLSocketFactory newSockets(ClientTls tls) {
        var pair = new CertificateAuthority.Pair(tls.certificate(), tls.key());
        return TlsContexts.mutual(tls.authority(), pair).getSocketFactory();
    }
}
