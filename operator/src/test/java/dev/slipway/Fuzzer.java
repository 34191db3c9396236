package dev.slipway;

import dev.slipway.kube.Json;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;

/** Damages good inputs, the same way at each run. {@code -Dfuzz.scale=100 -Dfuzz.seed=7} gives a longer run, and another. */
public final class Fuzzer {
    private static final List<String> PIECES = List.of(
            "",
            " ",
            "\t",
            "\n",
            "\r",
            "\0",
            "\u001b[",
            "\ufeff",
            "\u202e",
            "\ud83d",
            "\ud83d\ude00",
            "\u0663",
            "é",
            "/",
            "//",
            "..",
            ":",
            ": ",
            "-",
            "- ",
            "*",
            "&a ",
            "*a",
            "<<: ",
            "!!binary ",
            "? ",
            "#",
            "%",
            "%s",
            "$1",
            "\\",
            "\"",
            "'",
            "[",
            "]",
            "{",
            "}",
            ",",
            "|",
            "=",
            "@",
            "---\n",
            "0",
            "-1",
            "2147483648",
            "99999999999999999999",
            "1e999",
            ".nan",
            "0x",
            "null",
            "~");

    private final long seed = Long.getLong("fuzz.seed", 1);
    public final Random random = new Random(seed);

    public static int scaled(int rounds) {
        return rounds * Integer.getInteger("fuzz.scale", 1);
    }

    /** Gives the check each example, then damaged ones. A failure shows the input. */
    public void feed(int rounds, List<String> examples, Consumer<String> check) {
        for (int round = -examples.size(); round < scaled(rounds); round++) {
            String input = round < 0 ? examples.get(-round - 1) : damage(pick(examples));
            try {
                check.accept(input);
            } catch (RuntimeException | AssertionError | StackOverflowError e) {
                throw new AssertionError("seed %d, round %d: %.600s".formatted(seed, round, Json.write(input)), e);
            }
        }
    }

    public String damage(String example) {
        StringBuilder text = new StringBuilder(example);
        for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
            int start = random.nextInt(text.length() + 1);
            int end = Math.min(text.length(), start + random.nextInt(6));
            text.replace(
                    start,
                    end,
                    switch (random.nextInt(12)) {
                        case 0 -> pick(PIECES).repeat(1 << random.nextInt(13));
                        case 1 -> text.substring(start, end).repeat(1 << random.nextInt(12));
                        case 2, 3 ->
                            example.substring(random.nextInt(example.length() + 1))
                                    .lines()
                                    .findFirst()
                                    .orElse("");
                        case 4, 5 -> Integer.toString(random.nextInt(70));
                        default -> pick(PIECES);
                    });
        }
        return text.toString();
    }

    public byte[] damage(byte[] example) {
        byte[] bytes = Arrays.copyOf(
                example, random.nextInt(8) == 0 ? 1 + random.nextInt(2 * example.length) : example.length);
        for (int edits = 1 + random.nextInt(2); edits > 0; edits--) {
            bytes[random.nextInt(bytes.length)] = (byte) random.nextInt(256);
        }
        return bytes;
    }

    public <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
