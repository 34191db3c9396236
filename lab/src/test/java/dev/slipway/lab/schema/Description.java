package dev.slipway.lab.schema;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.slipway.lab.fault.Sent;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A cloud's own description of one API, as {@code ./dev} installs it. */
public abstract class Description {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String DIRECTORY = System.getenv("API_DESCRIPTIONS");
    private static final Map<String, JsonNode> FILES = new ConcurrentHashMap<>();

    private final List<String> violations = new ArrayList<>();

    /** Each names a field, and what the description has against it. */
    public static List<String> violations(Sent call) {
        Description description = switch (call.service()) {
            case "gce" -> new GoogleDiscovery();
            case "azure" -> new AzureMappers();
            default -> new AwsModel(call.service());
        };
        description.check(call);
        return description.violations;
    }

    public static boolean areInstalled() {
        return DIRECTORY != null;
    }

    abstract void check(Sent call);

    /** @return whether it holds */
    boolean expect(boolean holds, String field, Object otherwise) {
        if (!holds) {
            violations.add(field + ": " + otherwise);
        }
        return holds;
    }

    /** The choices may be missing, which allows any. */
    void expectAmong(JsonNode choices, String value, String field) {
        expect(
                choices.isMissingNode()
                        || choices.valueStream()
                                .anyMatch(choice -> choice.asText().equals(value)),
                field,
                value + " is not among the choices");
    }

    void expectWithin(JsonNode least, JsonNode most, double value, String field) {
        expect(
                (least.isMissingNode() || value >= least.asDouble())
                        && (most.isMissingNode() || value <= most.asDouble()),
                field,
                value + " is not from " + least + " to " + most);
    }

    static JsonNode file(String name) {
        return FILES.computeIfAbsent(name, unused -> {
            try {
                return JSON.readTree(Path.of(DIRECTORY, name + ".json").toFile());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    static JsonNode parse(String body) {
        try {
            return JSON.readTree(body);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
