package dev.slipway.lab.aws;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.slipway.lab.http.Form;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** The parameters of a request, or of one structure in it. */
record Query(SortedMap<String, String> parameters) {
    private static final ObjectMapper JSON = new ObjectMapper();

    static Query parse(String form) {
        try {
            return new Query(Form.parse(form));
        } catch (IllegalArgumentException e) {
            throw new AwsError("MalformedQueryString", "The query string contains a syntax error.", 404);
        }
    }

    /** @param target the X-Amz-Target header of a service that speaks JSON */
    static Query parseJson(String target, String body) {
        var parameters = new TreeMap<String, String>();
        try {
            JSON.readTree(body).properties().forEach(field -> flatten(field.getKey(), field.getValue(), parameters));
        } catch (JsonProcessingException e) {
            throw new AwsError("SerializationException", "The body is not JSON");
        }
        parameters.put("Action", target.substring(target.indexOf('.') + 1));
        return new Query(parameters);
    }

    private static void flatten(String name, JsonNode value, Map<String, String> parameters) {
        if (value.isArray()) {
            for (int index = 0; index < value.size(); index++) {
                flatten(name + "." + (index + 1), value.get(index), parameters);
            }
        } else if (value.isObject()) {
            value.properties().forEach(field -> flatten(name + "." + field.getKey(), field.getValue(), parameters));
        } else {
            parameters.put(name, value.asText());
        }
    }

    Optional<String> get(String name) {
        return Optional.ofNullable(parameters.get(name));
    }

    String required(String name) {
        return get(name).filter(value -> !value.isEmpty()).orElseThrow(() -> missing(name));
    }

    static AwsError missing(String name) {
        return new AwsError("MissingParameter", "The request must contain the parameter " + name);
    }

    Optional<Integer> number(String name) {
        return get(name).map(value -> {
            if (!value.matches("-?\\d{1,9}")) {
                throw AwsError.invalid("Invalid value '" + value + "' for " + name);
            }
            return Integer.valueOf(value);
        });
    }

    boolean flag(String name, boolean fallback) {
        return get(name).map(Boolean::parseBoolean).orElse(fallback);
    }

    List<String> strings(String name) {
        List<String> values = new ArrayList<>();
        while (parameters.containsKey(name + "." + (values.size() + 1))) {
            values.add(parameters.get(name + "." + (values.size() + 1)));
        }
        return values;
    }

    List<Query> structures(String name) {
        List<Query> structures = new ArrayList<>();
        for (Query next = structure(name + ".1");
                !next.parameters.isEmpty();
                next = structure(name + "." + (structures.size() + 1))) {
            structures.add(next);
        }
        return structures;
    }

    Query structure(String name) {
        SortedMap<String, String> members = new TreeMap<>();
        // '/' is the character after '.'.
        parameters
                .subMap(name + ".", name + "/")
                .forEach((key, value) -> members.put(key.substring(name.length() + 1), value));
        return new Query(members);
    }
}
