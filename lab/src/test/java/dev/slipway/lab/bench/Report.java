package dev.slipway.lab.bench;

import dev.slipway.lab.e2e.support.RunningLab;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Locale;

/** The table that {@code ./dev bench} prints. */
final class Report {
    private static final Path FILE = RunningLab.ROOT.resolve("lab/target/bench.txt");

    private Report() {}

    static void heading(String text) {
        line("%n%-52s %-22s %s".formatted(text, "Measured", "Target"));
    }

    static void row(String measure, String value, String target) {
        line("  %-50s %-22s %s".formatted(measure, value, target));
    }

    /** For a measure of which less is better. */
    static void atMost(String measure, double value, double target, String unit) {
        String limit = BigDecimal.valueOf(target).stripTrailingZeros().toPlainString();
        row(
                measure,
                String.format(Locale.ROOT, "%.2f%s", value, unit),
                limit + unit + (value <= target ? "" : "  MISSED"));
    }

    private static void line(String text) {
        System.out.println(text);
        try {
            Files.writeString(FILE, text + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
