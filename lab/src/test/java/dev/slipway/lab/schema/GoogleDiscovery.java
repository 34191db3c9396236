package dev.slipway.lab.schema;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.lab.fault.Sent;
import java.util.Locale;
import java.util.regex.Pattern;

/** Compute Engine's discovery document. */
final class GoogleDiscovery extends Description {
    private static final Pattern OUTPUT_ONLY = Pattern.compile("(?i)^\\[?output only");

    private final JsonNode document = file("gce");
    private String methodId;

    @Override
    void check(Sent call) {
        JsonNode method = document.at("/resources/" + call.action().replace(".", "/methods/"));
        if (!expect(method.isObject(), call.action(), "no such method")) {
            return;
        }
        methodId = method.path("id").asText();
        call.query().forEach((name, value) -> {
            JsonNode parameter = (method.path("parameters").has(name) ? method : document)
                    .path("parameters")
                    .path(name);
            if (expect(parameter.isObject(), call.action() + "?" + name, "no such parameter")) {
                checkText(parameter, value, call.action() + "?" + name);
            }
        });
        if (method.has("request")) {
            check(method.path("request"), parse(call.body()), call.action());
        } else {
            expect(call.body().isEmpty(), call.action(), "takes no body");
        }
    }

    private void check(JsonNode declared, JsonNode value, String field) {
        JsonNode schema = declared.has("$ref")
                ? document.path("schemas").path(declared.path("$ref").asText())
                : declared;
        String type = schema.path("type").asText();
        String actual = value.isIntegralNumber()
                ? "integer"
                : value.getNodeType().name().toLowerCase(Locale.ROOT);
        if (!expect(type.equals(actual), field, "is not of the type " + type)) {
            return;
        }
        switch (type) {
            case "object" -> checkObject(schema, value, field);
            case "array" -> value.forEach(item -> check(schema.path("items"), item, field + "[]"));
            default -> checkText(schema, value.asText(), field);
        }
    }

    private void checkObject(JsonNode schema, JsonNode value, String field) {
        schema.path("properties")
                .forEachEntry((name, property) -> expect(
                        value.has(name)
                                || property.at("/annotations/required")
                                        .valueStream()
                                        .noneMatch(id -> id.asText().equals(methodId)),
                        field + "." + name,
                        "is required"));
        value.forEachEntry((name, inner) -> {
            JsonNode property = schema.has("properties")
                    ? schema.path("properties").path(name)
                    : schema.path("additionalProperties");
            if (expect(property.isObject(), field + "." + name, "no such field")) {
                expect(
                        !property.path("readOnly").asBoolean()
                                && !OUTPUT_ONLY
                                        .matcher(property.path("description").asText())
                                        .find(),
                        field + "." + name,
                        "is read-only");
                check(property, inner, field + "." + name);
            }
        });
    }

    private void checkText(JsonNode schema, String text, String field) {
        expectAmong(schema.path("enum"), text, field);
        expect(
                !schema.has("pattern") || text.matches(schema.path("pattern").asText()),
                field,
                "does not match its pattern");
        if (schema.path("format").asText().contains("int")
                && expect(text.matches("-?\\d+"), field, "is not an integer")) {
            expectWithin(schema.path("minimum"), schema.path("maximum"), (double) Long.parseLong(text), field);
        }
    }
}
