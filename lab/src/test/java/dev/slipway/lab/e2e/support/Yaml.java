package dev.slipway.lab.e2e.support;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;

/** Tests give objects and patches as YAML, as users do. */
public final class Yaml {
    private static final ObjectMapper MAPPER = new YAMLMapper();

    private Yaml() {}

    public static ObjectNode parse(String yaml) {
        try {
            return (ObjectNode) MAPPER.readTree(yaml.isBlank() ? "{}" : yaml);
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException(e);
        }
    }

    public static ObjectNode sample(String path) {
        return parse(RunningLab.read(RunningLab.ROOT.resolve("samples").resolve(path)));
    }

    /** Merges maps, and replaces anything else. */
    public static ObjectNode overlay(ObjectNode base, ObjectNode changes) {
        changes.properties().forEach(change -> {
            if (base.get(change.getKey()) instanceof ObjectNode old && change.getValue() instanceof ObjectNode map) {
                overlay(old, map);
            } else {
                base.set(change.getKey(), change.getValue());
            }
        });
        return base;
    }
}
