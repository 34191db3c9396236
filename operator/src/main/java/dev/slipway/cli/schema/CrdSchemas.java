package dev.slipway.cli.schema;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.slipway.api.Names;
import dev.slipway.api.Problem;
import java.io.IOException;
import java.net.JarURLConnection;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Loads the CRDs in Slipway's jar, so that a new kind or field is checked as soon as it is generated. */
public final class CrdSchemas {
    private static final String DIRECTORY = "/META-INF/fabric8";

    private final Map<String, JsonNode> byKind = new TreeMap<>();
    private final CelRules rules = new CelRules();

    public CrdSchemas() {
        try {
            URL one = requireNonNull(CrdSchemas.class.getResource(DIRECTORY + "/machines.slipway.dev-v1.yml"));
            if (one.openConnection() instanceof JarURLConnection entry) {
                try (FileSystem jar =
                        FileSystems.newFileSystem(Path.of(entry.getJarFileURL().toURI()))) {
                    load(jar.getPath(DIRECTORY));
                }
            } else {
                load(Path.of(one.toURI()).resolveSibling(""));
            }
        } catch (IOException | URISyntaxException e) {
            throw new IllegalStateException("cannot read the CRDs in Slipway's jar", e);
        }
    }

    /** A Slipway kind whose group is misspelt or missing is covered too, because no cluster would accept it. */
    public boolean covers(String apiVersion, String kind) {
        String group = apiVersion.replaceFirst("(?s)/.*", "");
        return group.equals(Names.GROUP)
                || (byKind.containsKey(kind)
                        && (!apiVersion.contains("/")
                                || !group.contains(".")
                                || Spelling.nearest(group, List.of(Names.GROUP)).isPresent()));
    }

    /** Validates the object. As in the API server, it gains the schema's defaults and loses its status. */
    public List<Problem> admit(ObjectNode object) {
        String kind = object.path("kind").asText();
        JsonNode definition = byKind.get(kind);
        if (definition == null) {
            return List.of(new Problem("kind", "Slipway has no such kind; " + Spelling.advise(kind, byKind.keySet())));
        }
        Map<String, JsonNode> schemas = new TreeMap<>();
        definition
                .path("versions")
                .forEach(version -> schemas.put(
                        Names.GROUP + "/" + version.path("name").asText(), version.at("/schema/openAPIV3Schema")));
        JsonNode schema = schemas.get(object.path("apiVersion").asText());
        if (schema == null) {
            return List.of(new Problem("apiVersion", "use " + String.join(" or ", schemas.keySet())));
        }
        List<Problem> problems = new ArrayList<>(MetadataRules.check(object));
        problems.addAll(new SchemaValidator(rules).checkRoot(object, schema));
        return problems;
    }

    /** Adds the defaults that an API server would, in the status too. An object of another group stays as it is. */
    public void applyDefaults(ObjectNode object) {
        JsonNode definition = byKind.get(object.path("kind").asText());
        if (definition != null && object.path("apiVersion").asText().startsWith(Names.GROUP + "/")) {
            applyDefaults(object, definition.at("/versions/0/schema/openAPIV3Schema"));
        }
    }

    private static void applyDefaults(JsonNode value, JsonNode schema) {
        if (value instanceof ObjectNode object) {
            SchemaValidator.addDefaults(object, schema);
            object.forEachEntry((name, field) ->
                    applyDefaults(field, schema.path("properties").path(name)));
        } else {
            value.forEach(item -> applyDefaults(item, schema.path("items")));
        }
    }

    Collection<JsonNode> all() {
        return byKind.values();
    }

    private void load(Path directory) throws IOException {
        YAMLMapper yaml = new YAMLMapper();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(directory, "*-v1.yml")) {
            for (Path file : files) {
                JsonNode spec = yaml.readTree(Files.readAllBytes(file)).path("spec");
                byKind.put(spec.at("/names/kind").asText(), spec);
            }
        }
    }
}
