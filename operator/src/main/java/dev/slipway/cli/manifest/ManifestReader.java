package dev.slipway.cli.manifest;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Utf8;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Reads the objects of some files, and collects the errors that kept any others from being read. */
public final class ManifestReader {
    private final Predicate<Manifest> wanted;
    private final List<Manifest> kept = new ArrayList<>();
    private final List<Diagnostic> diagnostics = new ArrayList<>();
    private int skipped;
    private long keptValues;
    private long keptCharacters;

    /** Objects that are not {@code wanted} are counted and dropped. */
    public ManifestReader(Predicate<Manifest> wanted) {
        this.wanted = wanted;
    }

    public List<Manifest> kept() {
        return List.copyOf(kept);
    }

    public int count() {
        return kept.size() + skipped;
    }

    public List<Diagnostic> diagnostics() {
        return List.copyOf(diagnostics);
    }

    /** Reads a file, or a directory's .yaml, .yml and .json files in the order of their names. */
    public void read(Path path, boolean recursive) {
        try {
            if (!Files.isDirectory(path)) {
                try (InputStream in = Files.newInputStream(path)) {
                    read(path.toString(), in);
                }
                return;
            }
            try (Stream<Path> entries = Files.walk(path.resolve("."), recursive ? InputLimits.DEPTH : 1)) {
                entries.filter(entry -> hasManifestName(entry) && !Files.isDirectory(entry))
                        .sorted()
                        .forEach(entry -> read(path.resolve(path.resolve(".").relativize(entry)), false));
            }
        } catch (IOException e) {
            cannotRead(path.toString(), e);
        } catch (UncheckedIOException e) {
            cannotRead(path.toString(), requireNonNull(e.getCause()));
        }
    }

    public static boolean hasManifestName(Path file) {
        return file.toString().matches("(?s).*\\.(yaml|yml|json)");
    }

    public void read(String file, InputStream in) {

        try {
            byte[] bytes = in.readNBytes(InputLimits.FILE_BYTES + 1);
            if (bytes.length > InputLimits.FILE_BYTES) {
                throw new ManifestException(
                        0, "the file exceeds " + InputLimits.FILE_BYTES / InputLimits.MIB + " MiB; split it");
            }
            String text = TextDecoder.decode(bytes);
            boolean hasReplacements = text.indexOf('\uFFFD') >= 0 && !Utf8.isWellFormed(bytes);
            new DocumentSplitter(
                            document -> take(file, document, hasReplacements),
                            e -> error(file, e.line, requireNonNull(e.getMessage())))
                    .split(text);
        } catch (ManifestException e) {
            error(file, e.line, requireNonNull(e.getMessage()));
        } catch (IOException e) {
            cannotRead(file, e);
        }
    }

    private void take(String file, LocatedValue document, boolean hasReplacements) {
        JsonNode json = document.json();
        if (hasReplacements && json.toString().indexOf('\uFFFD') >= 0) {
            error(
                    file,
                    document.line(),
                    "this object has text that is not UTF-8, which kubectl would damage; save the file as UTF-8");
            return;
        }
        if (json.isNull() || !isObject(file, document, json)) {
            return;
        }
        LocatedValue items = document.parts().get("items");
        if (items == null && !json.path("kind").asText().equals("List")) {
            keep(file, document, (ObjectNode) json);
        } else if (items == null || !(items.json().isArray() || items.json().isNull())) {
            error(file, document.lineOf("items"), "items: must be a list of objects");
        } else {
            items.parts().values().forEach(item -> takeItem(file, item, json));
        }
    }

    private void takeItem(String file, LocatedValue item, JsonNode list) {
        JsonNode json = item.json();
        if (json instanceof ObjectNode object && !json.has("kind") && !json.has("apiVersion")) {
            json = object.deepCopy()
                    .put("apiVersion", list.path("apiVersion").asText())
                    .put("kind", list.path("kind").asText().replaceFirst("List$", ""));
        }
        if (json.has("items")) {
            error(file, item.line(), "kubectl cannot apply a list inside a list; move its items up");
        } else if (isObject(file, item, json)) {
            keep(file, item, (ObjectNode) json);
        }
    }

    private boolean isObject(String file, LocatedValue document, JsonNode json) {
        if (!json.isObject()) {
            error(
                    file,
                    document.line(),
                    "a document must be one object, with apiVersion and kind; separate several with ---, or use kind: List");
            return false;
        }
        for (String field : List.of("apiVersion", "kind")) {
            if (!json.path(field).isTextual() || json.path(field).asText().isEmpty()) {
                error(file, document.lineOf(field), field + ": is required in every object; add it, in that spelling");
                return false;
            }
        }
        return true;
    }

    private void keep(String file, LocatedValue document, ObjectNode json) {
        Manifest manifest = new Manifest(file, document, json);
        if (!wanted.test(manifest)) {
            skipped++;
            return;
        }
        keptValues += document.values();
        keptCharacters += document.characters();
        if (keptValues > InputLimits.KEPT_VALUES || keptCharacters > InputLimits.KEPT_CHARACTERS) {
            throw new ManifestException(
                    document.line(),
                    "the objects exceed " + InputLimits.KEPT_VALUES + " values or "
                            + InputLimits.KEPT_CHARACTERS / InputLimits.MIB
                            + " MiB in all; give fewer files at a time");
        }
        kept.add(manifest);
    }

    private void cannotRead(String file, IOException failure) {
        String advice = failure instanceof NoSuchFileException
                ? "there is no such file or directory; correct the path"
                : failure instanceof AccessDeniedException
                        ? "permission denied; make it readable"
                        : "cannot be read: " + failure.getMessage();
        error(file, 0, advice);
    }

    private void error(String file, int line, String message) {
        if (diagnostics.size() < InputLimits.DIAGNOSTICS) {
            diagnostics.add(Diagnostic.error(file, line, message));
        }
    }
}
