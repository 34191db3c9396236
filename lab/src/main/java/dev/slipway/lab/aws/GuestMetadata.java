package dev.slipway.lab.aws;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import dev.slipway.lab.core.Cloud;
import dev.slipway.lab.core.Instance;
import dev.slipway.lab.core.Launch;
import dev.slipway.lab.http.Reply;
import java.io.IOException;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** The instance metadata service, version 2 only. It knows the caller by its source address. */
public final class GuestMetadata implements HttpHandler {
    public static final String PREFIX = "/latest/";
    private static final String TTL_HEADER = "X-aws-ec2-metadata-token-ttl-seconds";
    private static final String ROLES = "meta-data/iam/security-credentials/";
    private static final int MAX_TTL = 21_600;
    private final Cloud cloud;
    private final InstantSource clock;
    private final Map<String, Session> sessions = new ConcurrentHashMap<>();

    private record Session(String instanceId, Instant expiry) {}

    public GuestMetadata(Cloud cloud, InstantSource clock) {
        this.cloud = cloud;
        this.clock = clock;
    }

    @Override
    public void handle(HttpExchange exchange) throws IOException {
        cloud.at(exchange.getRemoteAddress().getAddress().getHostAddress())
                .filter(instance ->
                        !"disabled".equals(instance.launch().parameters().get("MetadataOptions.HttpEndpoint")))
                .map(instance -> answer(exchange, instance))
                .orElseGet(() -> Reply.text(403, "Forbidden"))
                .send(exchange);
    }

    private Reply answer(HttpExchange exchange, Instance instance) {
        String path = exchange.getRequestURI().getPath().substring(PREFIX.length());
        if (!exchange.getRequestMethod().equals(path.equals("api/token") ? "PUT" : "GET")) {
            return Reply.text(405, "Method Not Allowed");
        }
        if (path.equals("api/token")) {
            return openSession(
                    instance, requireNonNullElse(exchange.getRequestHeaders().getFirst(TTL_HEADER), ""));
        }
        Session session =
                sessions.get(requireNonNullElse(exchange.getRequestHeaders().getFirst("X-aws-ec2-metadata-token"), ""));
        if (session == null
                || !session.instanceId().equals(instance.id())
                || clock.instant().isAfter(session.expiry())) {
            return Reply.text(401, "Unauthorized");
        }
        Launch launch = instance.launch();
        String role = launch.parameters()
                .getOrDefault("IamInstanceProfile.Name", launch.parameters().getOrDefault("IamInstanceProfile.Arn", ""))
                .replaceFirst(".*/", "");
        if (!role.isEmpty() && (path.equals(ROLES) || path.equals(ROLES + role))) {
            return Reply.text(200, path.equals(ROLES) ? role : credentials());
        }
        return switch (path) {
            case "meta-data/instance-id" -> Reply.text(200, instance.id());
            case "meta-data/ami-id" -> Reply.text(200, launch.image());
            case "meta-data/instance-type" -> Reply.text(200, launch.shape().name());
            case "meta-data/instance-life-cycle" -> Reply.text(200, launch.spot() ? "spot" : "on-demand");
            case "meta-data/local-ipv4" -> Reply.text(200, instance.address());
            case "meta-data/local-hostname", "meta-data/hostname" -> Reply.text(200, Catalog.privateDnsName(instance));
            case "meta-data/placement/availability-zone" ->
                Reply.text(200, launch.placement().zone());
            case "meta-data/placement/region" ->
                Reply.text(200, launch.placement().region());
            default -> Reply.text(404, "Not Found");
        };
    }

    private String credentials() {
        Instant now = clock.instant().truncatedTo(ChronoUnit.SECONDS);
        return """
                {"Code": "Success", "LastUpdated": "%s", "Type": "AWS-HMAC", "AccessKeyId": "ASIALABINSTANCE",
                 "SecretAccessKey": "secret", "Token": "session", "Expiration": "%s"}
                """.formatted(now, now.plus(6, ChronoUnit.HOURS));
    }

    private Reply openSession(Instance instance, String ttl) {
        int seconds = ttl.matches("\\d{1,5}") ? Integer.parseInt(ttl) : 0;
        if (seconds < 1 || seconds > MAX_TTL) {
            return Reply.text(400, "Bad Request");
        }
        Instant now = clock.instant();
        sessions.values().removeIf(session -> now.isAfter(session.expiry()));
        String token = Base64.getUrlEncoder()
                .encodeToString(UUID.randomUUID().toString().getBytes(UTF_8));
        sessions.put(token, new Session(instance.id(), now.plusSeconds(seconds)));
        return Reply.text(200, token).with(TTL_HEADER, ttl);
    }
}
