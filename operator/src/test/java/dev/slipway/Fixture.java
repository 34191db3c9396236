package dev.slipway;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.slipway.api.Key;
import dev.slipway.sim.Yaml;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Objects that an earlier release stored. */
record Fixture(List<JsonNode> objects) {
    static final Path DIRECTORY = Path.of("src/test/resources/compatibility");

    static Fixture read(String file) {
        try {
            return new Fixture(new YAMLMapper()
                    .readerFor(JsonNode.class)
                    .<JsonNode>readValues(DIRECTORY.resolve(file).toFile())
                    .readAll());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    <T extends HasMetadata> Stream<T> all(Class<T> kind) {
        return objects.stream()
                .filter(object -> object.path("kind").asText().equals(HasMetadata.getKind(kind)))
                .map(object -> Yaml.read(kind, object.toString()));
    }

    <T extends HasMetadata> T get(Class<T> kind, String name) {
        return all(kind)
                .filter(each -> Key.of(each).name().equals(name))
                .findFirst()
                .orElseThrow();
    }
}
