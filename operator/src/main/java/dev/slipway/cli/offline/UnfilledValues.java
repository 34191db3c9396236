package dev.slipway.cli.offline;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.api.Problem;
import dev.slipway.cli.manifest.Diagnostic;
import dev.slipway.cli.manifest.Manifest;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Finds the marks that {@code slipway init} wrote, and that the user has not replaced yet. */
public final class UnfilledValues {
    public static final String PREFIX = "FILL_IN_";

    private static final Pattern MARK = Pattern.compile("\\b" + PREFIX + "[A-Z][A-Z0-9_]{0,40}\\b");

    private UnfilledValues() {}

    static List<Diagnostic> in(Manifest manifest) {
        List<Diagnostic> found = new ArrayList<>();
        manifest.json().forEachEntry((key, value) -> search(manifest, key, value, found));
        return found;
    }

    private static void search(Manifest manifest, String field, JsonNode value, List<Diagnostic> found) {
        if (value.isTextual() && value.asText().contains(PREFIX)) {
            // Text of several lines is a | block, which starts on the line after its key.
            int offset = value.asText().contains("\n") ? 1 : 0;
            for (String line : value.asText().split("\n", -1)) {
                for (var mark = MARK.matcher(line); mark.find(); ) {
                    Diagnostic atKey =
                            manifest.error(new Problem(field, "replace " + mark.group() + " with your value"));
                    found.add(Diagnostic.error(atKey.file(), atKey.line() + offset, atKey.message()));
                }
                offset++;
            }
        }
        value.forEachEntry((key, part) ->
                search(manifest, key.contains(".") ? field + "[" + key + "]" : field + "." + key, part, found));
        for (int index = 0; value.isArray() && index < value.size(); index++) {
            search(manifest, field + "[" + index + "]", value.get(index), found);
        }
    }
}
