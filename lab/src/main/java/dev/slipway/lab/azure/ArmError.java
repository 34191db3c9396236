package dev.slipway.lab.azure;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.lab.http.Reply;

/** A refusal, in Azure's words. */
final class ArmError extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int status;
    private final String code;

    ArmError(int status, String code, String message) {
        super(message, null, false, false);
        this.status = status;
        this.code = code;
    }

    static ArmError invalid(String message) {
        return new ArmError(400, "InvalidParameter", message);
    }

    static void require(boolean condition, String message) {
        if (!condition) {
            throw invalid(message);
        }
    }

    static ArmError notFound(String id) {
        return new ArmError(404, "ResourceNotFound", "The Resource '" + id + "' was not found.");
    }

    static ArmError invalidReference(String id) {
        return new ArmError(
                400,
                "InvalidResourceReference",
                "Resource %s was not found. Please make sure that the referenced resource exists, and that both resources are in the same region."
                        .formatted(id));
    }

    static int usualStatus(String code) {
        return switch (code) {
            case "InternalServerError", "InternalExecutionError" -> 500;
            case "ServiceUnavailable" -> 503;
            case "GatewayTimeout" -> 504;
            case "InvalidAuthenticationToken", "ExpiredAuthenticationToken" -> 401;
            case "AuthorizationFailed", "LinkedAuthorizationFailed", "RequestDisallowedByPolicy" -> 403;
            case "ResourceNotFound", "ResourceGroupNotFound", "NotFound" -> 404;
            case "OperationNotAllowed", "QuotaExceeded", "SkuNotAvailable", "Conflict", "ScopeLocked" -> 409;
            default -> 400;
        };
    }

    String code() {
        return code;
    }

    ObjectNode json() {
        return Documents.object().put("code", code).put("message", getMessage());
    }

    Reply reply() {
        return Documents.reply(status, Documents.object().set("error", json()));
    }
}
