package dev.slipway.bootstrap;

import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;

/** Text made of whatever YAML, JSON, TOML, the shell, systemd or cloud-init might take for syntax. */
final class AwkwardText {
    private static final List<String> PIECES = List.of(
            "\n",
            "\n",
            "\n\n",
            " ",
            "  ",
            "'",
            "\"",
            "'''",
            "\"\"\"",
            "\\",
            "\\n",
            "$HOME",
            "$(id)",
            "`id`",
            "%i",
            "&a",
            "*a",
            "#",
            ": ",
            "- ",
            "---",
            "...",
            "|",
            ">",
            "=",
            "<<",
            "EOF",
            "{{ x }}",
            "## template: jinja",
            "#cloud-config",
            "[a]",
            "null",
            "~",
            "no",
            "0644",
            "1e3",
            "2026-01-01",
            "word",
            "\t",
            "\r\n",
            "\r",
            "\0",
            "\u001b",
            "\u007f",
            "\u0085",
            "\u00a0",
            "\u2028",
            "\ufeff",
            "é",
            "日本語",
            "😀");
    private static final int ASCII_PIECES = PIECES.indexOf("\t");

    private AwkwardText() {}

    static String next(Random random) {
        int choices = random.nextBoolean() ? ASCII_PIECES : PIECES.size();
        return random.ints(random.nextInt(12), 0, choices).mapToObj(PIECES::get).collect(Collectors.joining());
    }

    static String fileName(Random random) {
        return "f" + next(random).replaceAll("\\p{Cc}", "");
    }
}
