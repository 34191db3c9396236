package dev.slipway.cli.schema;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.api.Problem;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Walks an object and its schema together. A value's rules run only when its parts are well formed. */
final class SchemaValidator {
    private final CelRules rules;
    private final List<Problem> malformed = new ArrayList<>();
    private final List<Problem> broken = new ArrayList<>();

    /** The API server drops a new object's status, but only after it has looked for unknown fields there. */
    private boolean namesOnly;

    SchemaValidator(CelRules rules) {
        this.rules = rules;
    }

    List<Problem> checkRoot(ObjectNode object, JsonNode schema) {
        namesOnly = true;
        check(object.path("status"), schema.at("/properties/status"), "status");
        namesOnly = false;
        object.remove("status");
        ObjectNode root = schema.deepCopy();
        ObjectNode fields = root.withObjectProperty("properties");
        fields.putObject("apiVersion");
        fields.putObject("kind");
        fields.set("metadata", MetadataRules.SCHEMA);
        object.putIfAbsent("metadata", object.objectNode());
        check(object, root, "");
        return Stream.concat(malformed.stream(), broken.stream()).toList();
    }

    private void check(JsonNode value, JsonNode schema, String path) {
        Optional<String> mistyped = ValueConstraints.type(value, schema);
        if (mistyped.isPresent()) {
            refuse(path, mistyped.get());
            return;
        }
        int before = malformed.size();
        ValueConstraints.bounds(value, schema).ifPresent(advice -> refuse(path, advice));
        if (value instanceof ObjectNode object) {
            checkFields(object, schema, path);
        } else if (value.isArray() && schema.has("items") && malformed.size() == before) {
            checkItems(value, schema, path);
        }
        if (!namesOnly && malformed.size() == before) {
            broken.addAll(rules.check(value, schema, path));
        }
    }

    static void addDefaults(ObjectNode object, JsonNode schema) {
        schema.path("properties").forEachEntry((name, field) -> {
            if (field.has("default")) {
                object.putIfAbsent(name, field.path("default").deepCopy());
            }
        });
    }

    private void checkFields(ObjectNode object, JsonNode schema, String path) {
        JsonNode declared = schema.path("properties");
        List<String> names = declared.propertyStream().map(Map.Entry::getKey).toList();
        addDefaults(object, schema);
        Set<String> misspelt = new HashSet<>();
        for (Map.Entry<String, JsonNode> field : object.properties()) {
            String name = field.getKey();
            if (declared.has(name)) {
                check(field.getValue(), declared.path(name), child(path, name));
            } else if (schema.has("additionalProperties")) {
                check(field.getValue(), schema.path("additionalProperties"), path + "[" + name + "]");
            } else if (!schema.path("x-kubernetes-preserve-unknown-fields").asBoolean()) {
                Spelling.nearest(name, names).ifPresent(misspelt::add);
                malformed.add(
                        new Problem(child(path, name), "unknown field; " + adviseOn(name, names, declared, path)));
            }
        }
        for (JsonNode required : schema.path("required")) {
            String name = required.asText();
            if (!object.has(name) && !misspelt.contains(name)) {
                refuse(child(path, name), "is required; add it." + ValueConstraints.description(declared.path(name)));
            }
        }
    }

    /** A name that is spelt right may just be indented too little. */
    private static String adviseOn(String name, List<String> names, JsonNode declared, String path) {
        return names.stream()
                .filter(parent -> Spelling.nearest(name, names).isEmpty()
                        && declared.path(parent).path("properties").has(name))
                .findFirst()
                .map(parent -> "did you mean " + child(child(path, parent), name) + "?")
                .orElseGet(() -> Spelling.advise(name, names));
    }

    private void checkItems(JsonNode list, JsonNode schema, String path) {
        String listType = schema.path("x-kubernetes-list-type").asText("atomic");
        List<String> keys = schema.path("x-kubernetes-list-map-keys")
                .valueStream()
                .map(JsonNode::asText)
                .toList();
        Map<List<JsonNode>, Integer> seen = new HashMap<>();
        for (int index = 0; index < list.size(); index++) {
            JsonNode item = list.get(index);
            String field = path + "[" + index + "]";
            check(item, schema.path("items"), field);
            List<JsonNode> identity = keys.isEmpty()
                    ? List.of(item)
                    : keys.stream().map(item::path).toList();
            Integer earlier = listType.equals("atomic") ? null : seen.putIfAbsent(identity, index);
            if (earlier != null) {
                refuse(field, "repeats " + path + "[" + earlier + "]; remove one");
            }
        }
    }

    private void refuse(String path, String advice) {
        if (!namesOnly) {
            malformed.add(new Problem(path, advice));
        }
    }

    private static String child(String path, String name) {
        return path.isEmpty() ? name : path + "." + name;
    }
}
