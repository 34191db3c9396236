package dev.slipway.cli.manifest;

import java.util.List;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.reader.StreamReader;

/** Cures for syntax errors. SnakeYAML's own messages quote the text, which may be a Secret's. */
final class YamlErrors {
    private record Cure(String symptom, String words) {}

    private static final List<Cure> CURES = List.of(
            new Cure("(TAB)", "a tab cannot indent YAML; use spaces"),
            new Cure("cannot start any token", "a value that starts with @, % or ` needs quotes"),
            new Cure(
                    "mapping values are not allowed",
                    "unexpected colon; correct the indentation, or put quotes around a value that holds \": \""),
            new Cure("escape", "unknown backslash escape; double the backslash, or use single quotes"),
            new Cure("quoted scalar", "a quote is never closed; close it"),
            new Cure(
                    "could not find expected ':'",
                    "a key needs a colon and a space after it; add them, or correct the indentation"),
            new Cure(
                    "flow",
                    "unexpected text inside [ ] or { }; add the missing comma or bracket, or put the value in quotes"),
            new Cure("<document start>", "a % directive cannot be used with kubectl; remove it"),
            new Cure("block", "this does not line up with what is above it; correct the indentation or the quotes"));

    private static final Pattern NO_BREAK_SPACE = Pattern.compile("(^ *|[-:])\\xA0");

    private YamlErrors() {}

    static void requirePrintable(String text, int firstLine) {
        int line = firstLine;
        for (int index = 0; index < text.length(); index = text.offsetByCodePoints(index, 1)) {
            int each = text.codePointAt(index);
            line += each == '\n' ? 1 : 0;
            if (!StreamReader.isPrintable(each)) {
                throw new UnreadableException(
                        line,
                        "YAML cannot hold control characters; remove the one on this line, or save the file as UTF-8");
            }
        }
    }

    static UnreadableException explain(RuntimeException error, String text, int firstLine) {
        String general = "not valid YAML; check the indentation, and put quotes around values that hold punctuation";
        if (!(error instanceof MarkedYAMLException marked)) {
            return new UnreadableException(firstLine, general);
        }
        String symptoms = marked.getContext() + " " + marked.getProblem();
        // These two are noticed only lines later.
        boolean blameStart = symptoms.contains("simple key") || symptoms.contains("a quoted scalar");
        Mark mark = blameStart ? marked.getContextMark() : marked.getProblemMark();
        int line = mark == null ? 0 : mark.getLine();
        // What was pasted from a web page looks right, and SnakeYAML may notice it a line late.
        List<String> lines = text.lines().limit(line + 1L).toList();
        for (int index = Math.max(0, line - 1); index < lines.size(); index++) {
            if (lines.get(index).startsWith("```")) {
                return new UnreadableException(
                        firstLine + index, "this is a Markdown fence, not YAML; remove the line");
            }
            if (NO_BREAK_SPACE.matcher(lines.get(index)).find()) {
                return new UnreadableException(firstLine + index, "this line has a no-break space; retype its spaces");
            }
        }
        return new UnreadableException(
                firstLine + line,
                CURES.stream()
                        .filter(cure -> symptoms.contains(cure.symptom()))
                        .map(Cure::words)
                        .findFirst()
                        .orElse(general));
    }
}
