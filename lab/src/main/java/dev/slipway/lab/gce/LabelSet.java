package dev.slipway.lab.gce;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Base64;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An instance's or a disk's labels, which are its tags in the lab. */
final class LabelSet {
    /** The lab's own tag, which no client sees: a label cannot hold every Machine's name. */
    static final String MACHINE_TAG = "slipway.dev/machine";

    private static final int MOST = 64;

    private LabelSet() {}

    static Map<String, String> read(JsonNode labels, String field) {
        Map<String, String> read = new TreeMap<>();
        labels.properties().forEach(label -> {
            if (!label.getKey().matches("[\\p{Ll}\\p{Lo}][\\p{Ll}\\p{Lo}\\p{N}_-]{0,62}")) {
                throw GceError.invalid(field, "", "Label key '" + label.getKey() + "' violates format constraints.");
            }
            if (!label.getValue().isTextual() || !label.getValue().asText().matches("[\\p{Ll}\\p{Lo}\\p{N}_-]{0,63}")) {
                throw GceError.invalid(
                        field, "", "Label value '" + label.getValue().asText() + "' violates format constraints.");
            }
            read.put(label.getKey(), label.getValue().asText());
        });
        if (read.size() > MOST) {
            throw GceError.invalid(field, "", "A resource cannot have more than 64 labels.");
        }
        return read;
    }

    static String machine(JsonNode labels) {
        return Stream.of("", "-2", "-3", "-4", "-5")
                .map(piece -> labels.path("slipway-machine" + piece).asText())
                .collect(Collectors.joining())
                .replace('_', '.');
    }

    static ObjectNode write(Map<String, String> tags, ObjectNode resource) {
        visible(tags)
                .forEach((key, value) -> resource.withObjectProperty("labels").put(key, value));
        return resource.put("labelFingerprint", fingerprint(tags));
    }

    static void replace(Map<String, String> tags, JsonNode body) {
        Map<String, String> wanted = read(body.path("labels"), "labels");
        if (!body.path("labelFingerprint").asText().equals(fingerprint(tags))) {
            throw new GceError(
                    412, "conditionNotMet", "Labels fingerprint either invalid or resource labels have changed");
        }
        tags.putAll(wanted);
        tags.keySet().removeIf(key -> !key.equals(MACHINE_TAG) && !wanted.containsKey(key));
    }

    private static Map<String, String> visible(Map<String, String> tags) {
        Map<String, String> labels = new TreeMap<>(tags);
        labels.remove(MACHINE_TAG);
        return labels;
    }

    private static String fingerprint(Map<String, String> tags) {
        return Base64.getEncoder()
                .encodeToString(
                        "%08x".formatted(visible(tags).toString().hashCode()).getBytes(UTF_8));
    }
}
