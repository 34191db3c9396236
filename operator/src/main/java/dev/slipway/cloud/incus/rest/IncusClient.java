package dev.slipway.cloud.incus.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.collect.Streams;
import dev.slipway.api.Formats;
import dev.slipway.cloud.AccountRegion;
import dev.slipway.cloud.CloudException;
import dev.slipway.cloud.CloudException.Kind;
import dev.slipway.cloud.CloudSecret;
import dev.slipway.cloud.call.CallFailures;
import dev.slipway.cloud.call.CloudCalls;
import dev.slipway.route.Route;
import java.net.ProxySelector;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sends requests in one project. A path starts below {@code /1.0}, and may end in a query. */
public final class IncusClient {
    public static final ObjectMapper JSON = new ObjectMapper();

    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);
    /** This is longer than a wait for an operation. */
    private static final Duration TIMEOUT = Duration.ofSeconds(60);

    private final IncusCredentials credentials;
    private final String project;
    private final CloudCalls calls;
    private final HttpClient http;

    public IncusClient(CloudSecret secret, String project, CloudCalls calls, Route route) {
        this.credentials = IncusCredentials.of(secret);
        this.project = project;
        this.calls = calls;
        HttpClient.Builder builder = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .sslContext(credentials.tls())
                .connectTimeout(CONNECT_TIMEOUT);
        route.proxyAddress().map(ProxySelector::of).ifPresent(builder::proxy);
        this.http = builder.build();
    }

    public String project() {
        return project;
    }

    public String projectPath() {
        return "/projects/" + escape(project);
    }

    /** From now on, this client shares its rate with the others that reach the same project in the same way. */
    public AccountRegion share(String cloud, String account, String region) {
        var shared = new AccountRegion(cloud, credentials.endpoint(), account, region);
        calls.setAccountRegion(shared);
        return shared;
    }

    public static String escape(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }

    public static Stream<JsonNode> each(JsonNode container) {
        return Streams.stream(container);
    }

    /** Returns the reply's {@code metadata}. For an asynchronous call, that is its operation. */
    public JsonNode call(IncusAction action, String path, @Nullable Object body) {
        return calls.call(action, () -> metadata(action, send(action, path, body)));
    }

    public JsonNode get(IncusAction action, String path) {
        return call(action, path, null);
    }

    public Optional<JsonNode> find(IncusAction action, String path) {
        return CallFailures.unlessNotFound(() -> get(action, path));
    }

    /** Returns the body as it is. */
    public String text(IncusAction action, String path) {
        return calls.call(action, () -> {
            HttpResponse<String> reply = send(action, path, null);
            return reply.statusCode() == 200
                    ? reply.body()
                    : metadata(action, reply).toString();
        });
    }

    /** Only Incus's own form of reply counts, or a proxy's 404 would say that an instance is gone. */
    private static JsonNode metadata(IncusAction action, HttpResponse<String> reply) {
        JsonNode body;
        try {
            body = JSON.readTree(reply.body());
        } catch (JsonProcessingException e) {
            body = MissingNode.getInstance();
        }
        return switch (body.path("type").asText()) {
            case "sync", "async" -> body.path("metadata");
            case "error" ->
                throw IncusErrors.of(
                        action,
                        body.path("error_code").asInt(),
                        body.path("error").asText());
            default ->
                throw new CloudException(
                        Kind.UNKNOWN_OUTCOME,
                        "UnexpectedReply",
                        action.apiName() + ": the reply, with the status " + reply.statusCode() + ", is not Incus's");
        };
    }

    private HttpResponse<String> send(IncusAction action, String path, @Nullable Object body) {
        String query = (path.contains("?") ? "&" : "?") + "project=" + escape(project);
        HttpRequest request = HttpRequest.newBuilder(URI.create(credentials.url() + "/1.0" + path + query))
                .header("Content-Type", "application/json")
                .header("User-Agent", "slipway")
                .method(
                        action.method(),
                        body == null
                                ? HttpRequest.BodyPublishers.noBody()
                                : HttpRequest.BodyPublishers.ofString(
                                        JSON.valueToTree(body).toString()))
                .build();
        // A request's own timeout would cover only the reply's headers.
        var reply = http.sendAsync(request, HttpResponse.BodyHandlers.ofString(UTF_8));
        try {
            return reply.get(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            throw new IllegalStateException(e.getCause());
        } catch (TimeoutException e) {
            throw new IllegalStateException("timed out after " + Formats.describe(TIMEOUT));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        } finally {
            reply.cancel(true);
        }
    }
}
