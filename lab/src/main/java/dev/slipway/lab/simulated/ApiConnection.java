package dev.slipway.lab.simulated;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.io.DefaultBHttpClientConnection;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.io.entity.EntityUtils;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;
import org.apache.hc.core5.io.CloseMode;
import org.jspecify.annotations.Nullable;

/** One kept-alive connection to the API server. It has no thread, and serves one caller at a time. */
final class ApiConnection {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Http1Config SMALL_BUFFERS =
            Http1Config.custom().setBufferSize(2048).build();
    private static final int TIMEOUT_MILLIS = 20_000;
    /** The API server closes a connection that has been idle for 90 s. */
    private static final Duration MAX_IDLE = Duration.ofSeconds(80);

    private final URI server;
    private final SSLSocketFactory tls;
    private @Nullable String token;
    private @Nullable DefaultBHttpClientConnection connection;
    private long usedAt;

    record Response(String request, int status, String body) {
        /** The body of a successful response. */
        JsonNode json() throws IOException {
            check();
            return JSON.readTree(body);
        }

        void check(Integer... alsoAccepted) throws IOException {
            if (status / 100 != 2 && !List.of(alsoAccepted).contains(status)) {
                String reason = body.startsWith("{")
                        ? JSON.readTree(body).path("message").asText()
                        : body.strip();
                throw new IOException(request + ": " + status + " " + reason);
            }
        }
    }

    ApiConnection(URI server, SSLSocketFactory tls) {
        this.server = server;
        this.tls = tls;
    }

    /** Sends this bearer token from now on. */
    ApiConnection bearing(String token) {
        this.token = token;
        return this;
    }

    Response get(String path) throws IOException {
        return send("GET", path, new byte[0]);
    }

    /** Sends the object as JSON. A PATCH is a strategic merge, as a kubelet's is, or a JSON patch if given a list. */
    Response write(String method, String path, Object body) throws IOException {
        return send(method, path, JSON.writeValueAsBytes(body));
    }

    private Response send(String method, String path, byte[] body) throws IOException {
        var request = new BasicClassicHttpRequest(method, path);
        request.setHeader("Host", server.getAuthority());
        request.setHeader("Accept", "application/json");
        request.setHeader("User-Agent", "simulated-kubelet");
        if (token != null) {
            request.setHeader("Authorization", "Bearer " + token);
        }
        if (body.length > 0) {
            request.setHeader(
                    "Content-Type",
                    !method.equals("PATCH")
                            ? "application/json"
                            : body[0] == '['
                                    ? "application/json-patch+json"
                                    : "application/strategic-merge-patch+json");
            request.setHeader("Content-Length", body.length);
            request.setEntity(new ByteArrayEntity(body, ContentType.APPLICATION_JSON));
        }
        try {
            DefaultBHttpClientConnection open = open();
            open.sendRequestHeader(request);
            open.sendRequestEntity(request);
            open.flush();
            try (ClassicHttpResponse response = open.receiveResponseHeader()) {
                open.receiveResponseEntity(response);
                return new Response(
                        method + " " + path, response.getCode(), EntityUtils.toString(response.getEntity(), UTF_8));
            }
        } catch (IOException | HttpException e) {
            close();
            throw new IOException(method + " " + path + ": " + e.getMessage(), e);
        }
    }

    private DefaultBHttpClientConnection open() throws IOException {
        long now = System.nanoTime();
        if (now - usedAt > MAX_IDLE.toNanos()) {
            close();
        }
        usedAt = now;
        if (connection == null) {
            var opened = new DefaultBHttpClientConnection(SMALL_BUFFERS);
            opened.bind(connect());
            connection = opened;
        }
        return connection;
    }

    private SSLSocket connect() throws IOException {
        int port = server.getPort() < 0 ? 443 : server.getPort();
        var plain = new Socket(Proxy.NO_PROXY);
        try {
            plain.setTcpNoDelay(true);
            plain.setSoTimeout(TIMEOUT_MILLIS);
            plain.connect(new InetSocketAddress(server.getHost(), port), TIMEOUT_MILLIS);
            var socket = (SSLSocket) tls.createSocket(plain, server.getHost(), port, true);
            SSLParameters parameters = socket.getSSLParameters();
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
            socket.setSSLParameters(parameters);
            return socket;
        } catch (IOException e) {
            plain.close();
            throw e;
        }
    }

    /** Hangs up. The next request dials again. */
    void close() {
        if (connection != null) {
            connection.close(CloseMode.GRACEFUL);
            connection = null;
        }
    }
}
