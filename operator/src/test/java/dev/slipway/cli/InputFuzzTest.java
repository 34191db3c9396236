package dev.slipway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.slipway.Fuzzer;
import dev.slipway.kube.Json;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whatever is in the files, {@code slipway validate} ends with findings that name a file, and never with a stack trace. */
class InputFuzzTest {
    private static final int FILES_PER_RUN = 300;
    private static final List<String> VALUES = List.of(
            "null",
            "\"\"",
            "[]",
            "{}",
            "[null]",
            "[{}]",
            "[\"\"]",
            "{\"\": \"\"}",
            "{\"a\": null}",
            "0",
            "-1",
            "1.5",
            "4294967296",
            "true",
            "\"0s\"",
            "\"100%\"",
            "\"/\"");

    private final Fuzzer fuzzer = new Fuzzer();

    @TempDir
    private Path directory;

    @Test
    void damagedText() throws IOException {
        List<String> texts = new ArrayList<>(samples());
        objects().forEach(object -> texts.add(object.toPrettyString()));
        validate(() -> {
            String text = fuzzer.pick(texts);
            return fuzzer.random.nextInt(5) == 0
                    ? fuzzer.damage(("\ufeff" + text).getBytes(fuzzer.pick(List.of(UTF_8, StandardCharsets.UTF_16LE))))
                    : fuzzer.damage(text).getBytes(UTF_8);
        });
    }

    /** Well-formed files get past the reader, to the schema and to the operator's own checks. */
    @Test
    void damagedValues() throws IOException {
        List<JsonNode> objects = objects();
        validate(() -> {
            JsonNode object = fuzzer.pick(objects).deepCopy();
            List<Runnable> edits = new ArrayList<>();
            collectEdits(object, edits);
            fuzzer.pick(edits).run();
            return object.toString().getBytes(UTF_8);
        });
    }

    private void collectEdits(JsonNode node, List<Runnable> edits) {
        if (node instanceof ObjectNode object) {
            object.forEachEntry((name, value) -> {
                edits.add(() -> object.set(name, damaged(value)));
                edits.add(() -> object.set(name, damaged(value)));
                edits.add(
                        fuzzer.random.nextBoolean()
                                ? () -> object.remove(name)
                                : () -> object.set(fuzzer.damage(name), object.remove(name)));
            });
        } else if (node instanceof ArrayNode list && !list.isEmpty()) {
            edits.add(() -> list.set(0, damaged(list.get(0))));
            edits.add(() -> list.add(list.get(0)));
        }
        node.forEach(child -> collectEdits(child, edits));
    }

    private JsonNode damaged(JsonNode value) {
        return value.isTextual() && fuzzer.random.nextInt(4) > 0
                ? Json.tree(fuzzer.damage(value.asText()))
                : Json.read(fuzzer.pick(VALUES), JsonNode.class).orElseThrow();
    }

    private void validate(Supplier<byte[]> input) throws IOException {
        for (int run = 0; run < Fuzzer.scaled(1); run++) {
            for (int file = 0; file < FILES_PER_RUN; file++) {
                Files.write(directory.resolve(file + ".yaml"), input.get());
            }
            StringWriter err = new StringWriter();
            int status = Main.commandLine()
                    .setErr(new PrintWriter(err))
                    .setExecutionExceptionHandler((crash, command, arguments) -> {
                        throw new AssertionError("validate crashed", crash);
                    })
                    .execute("validate", "-f", directory.toString());
            assertThat(status).isOne();
            assertThat(err.toString().lines().filter(line -> !line.startsWith("There are more")))
                    .isNotEmpty()
                    .allSatisfy(line -> assertThat(line)
                            .startsWith(directory.toString())
                            .hasSizeLessThan(2000)
                            .doesNotContainPattern("[\\p{Cc}\\p{Cf}]|\\w+Exception"));
        }
    }

    private static List<JsonNode> objects() throws IOException {
        List<JsonNode> objects = new ArrayList<>();
        for (String sample : samples()) {
            objects.addAll(new YAMLMapper()
                    .readerFor(JsonNode.class)
                    .<JsonNode>readValues(sample)
                    .readAll());
        }
        return objects.stream().filter(JsonNode::isObject).toList();
    }

    private static List<String> samples() throws IOException {
        List<String> samples = new ArrayList<>();
        try (Stream<Path> files = Files.walk(Path.of("../samples"))) {
            for (Path file : files.filter(each -> each.toString().endsWith(".yaml"))
                    .sorted()
                    .toList()) {
                samples.add(Files.readString(file));
            }
        }
        return samples;
    }
}
