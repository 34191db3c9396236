package dev.slipway.lab.gce;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringTokenizer;

/** The {@code fields} parameter, such as {@code kind,items(name,scheduling/preemptible)}. */
final class FieldMask {
    private final Map<String, FieldMask> children = new HashMap<>();

    private FieldMask() {}

    static FieldMask parse(String text) {
        FieldMask root = new FieldMask();
        Deque<FieldMask> open = new ArrayDeque<>(List.of(root));
        FieldMask at = root;
        for (var tokens = new StringTokenizer(text, ",/()", true); tokens.hasMoreTokens(); ) {
            String token = tokens.nextToken();
            if (token.equals("(")) {
                open.push(at);
            } else if (token.equals(")") && open.size() > 1) {
                open.pop();
            } else if (token.equals(",")) {
                at = open.getFirst();
            } else if (token.matches("\\w+|\\*")) {
                at = at.children.computeIfAbsent(token, unused -> new FieldMask());
            } else if (!token.equals("/")) {
                throw malformed(text);
            }
        }
        if (open.size() > 1) {
            throw malformed(text);
        }
        return root;
    }

    private static GceError malformed(String text) {
        return new GceError(400, "invalidParameter", "Invalid field selection " + text);
    }

    JsonNode select(JsonNode whole) {
        if (children.isEmpty()) {
            return whole;
        }
        if (whole.isArray()) {
            ArrayNode items = Documents.JSON.createArrayNode();
            whole.forEach(item -> items.add(select(item)));
            return items;
        }
        ObjectNode part = Documents.object();
        whole.properties().forEach(field -> {
            FieldMask child = children.getOrDefault(field.getKey(), children.get("*"));
            if (child != null) {
                part.set(field.getKey(), child.select(field.getValue()));
            }
        });
        return part;
    }
}
