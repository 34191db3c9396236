package dev.slipway.lab.gce;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.lab.http.Reply;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A refusal, in the shape that Google's APIs give it. */
final class GceError extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int status;
    private final String reason;

    GceError(int status, String reason, String message) {
        super(message);
        this.status = status;
        this.reason = reason;
    }

    static GceError invalid(String field, Object value, String why) {
        return new GceError(400, "invalid", "Invalid value for field '%s': '%s'. %s".formatted(field, value, why));
    }

    static GceError notFound(String path) {
        return new GceError(404, "notFound", "The resource '" + path + "' was not found");
    }

    static GceError notReady(String path) {
        return new GceError(400, "resourceNotReady", "The resource '" + path + "' is not ready");
    }

    static GceError injected(String code, @Nullable Integer status) {
        String plain = code.replace("_", "").toLowerCase(Locale.ROOT);
        int usual = switch (plain) {
            case "quotaexceeded", "ratelimitexceeded", "forbidden", "permissionserror" -> 403;
            case "autherror" -> 401;
            case "notfound", "resourcenotfound" -> 404;
            default -> plain.matches("internalerror|backenderror|.*poolexhausted.*") ? 503 : 400;
        };
        return new GceError(requireNonNullElse(status, usual), code, "The lab injected " + code + ".");
    }

    Reply reply() {
        ObjectNode body = Documents.object();
        body.putObject("error")
                .put("code", status)
                .put("message", getMessage())
                .putArray("errors")
                .addObject()
                .put("message", getMessage())
                .put("domain", reason.equals("rateLimitExceeded") ? "usageLimits" : "global")
                .put("reason", reason);
        return Documents.reply(status, body);
    }

    /** As the end of an operation. */
    void writeTo(ObjectNode operation) {
        operation
                .put("httpErrorStatusCode", status)
                .putObject("error")
                .putArray("errors")
                .addObject()
                .put("code", reason)
                .put("message", getMessage());
    }
}
