package dev.slipway.bootstrap.console;

import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * What a console says of one direct handoff. Only whole lines count, because programs that log to the console quote text
 * that came from the network.
 *
 * @param keys the SHA-256 fingerprints of the machine's key. An honest console shows at most one
 */
public record HandoffReport(Set<String> keys, boolean received) {
    private static final String EVENT = "slipway: step=handoff event=";

    public static HandoffReport parse(String console, String handoff) {
        List<String> lines = ConsoleText.lines(console);
        Pattern key = Pattern.compile(Pattern.quote(EVENT + "key " + handoff) + " [0-9a-f]{64}");
        return new HandoffReport(
                lines.stream()
                        .filter(key.asMatchPredicate())
                        .map(line -> line.substring(line.lastIndexOf(' ') + 1))
                        .collect(Collectors.toUnmodifiableSet()),
                lines.contains(EVENT + "received " + handoff));
    }
}
