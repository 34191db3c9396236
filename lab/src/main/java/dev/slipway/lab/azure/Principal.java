package dev.slipway.lab.azure;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An application, and the actions that its roles allow throughout the subscription. */
final class Principal {
    private final String id;
    private final List<String> allowed;
    private final List<String> excepted;
    private final Set<String> demanded;

    /** @param demanded gets every permission that a call has needed */
    Principal(String id, List<String> allowed, List<String> excepted, Set<String> demanded) {
        this.id = id;
        this.allowed = allowed;
        this.excepted = excepted;
        this.demanded = demanded;
    }

    void need(String action, String scope) {
        need(action, scope, "AuthorizationFailed");
    }

    /** For a resource that a request's body refers to. */
    void needLinked(String action, String scope) {
        need(action, scope, "LinkedAuthorizationFailed");
    }

    private void need(String action, String scope, String code) {
        demanded.add(action);
        if (!covers(allowed, action) || covers(excepted, action)) {
            throw new ArmError(
                    403,
                    code,
                    "The client '%s' does not have authorization to perform action '%s' over scope '%s' or the scope is invalid."
                            .formatted(id, action, scope));
        }
    }

    private static boolean covers(List<String> patterns, String action) {
        return patterns.stream()
                .map(pattern ->
                        Stream.of(pattern.split("\\*", -1)).map(Pattern::quote).collect(Collectors.joining(".*")))
                .anyMatch(pattern -> action.matches("(?i)" + pattern));
    }

    ObjectNode role() {
        ObjectNode role = Documents.object().put("name", id);
        allowed.forEach(role.putArray("actions")::add);
        excepted.forEach(role.putArray("notActions")::add);
        return role;
    }
}
