package dev.slipway.lab.simulated;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.stream.Collectors;

/** The last lines that a simulated instance printed. A line that repeats is kept once. */
final class Console {
    private static final int MAX_LINES = 200;
    private final Deque<String> lines = new ArrayDeque<>();

    synchronized void print(String line) {
        if (!line.equals(lines.peekLast())) {
            lines.addLast(line);
        }
        if (lines.size() > MAX_LINES) {
            lines.removeFirst();
        }
    }

    synchronized String text() {
        return lines.stream().map(line -> line + "\n").collect(Collectors.joining());
    }
}
