package dev.slipway.lab.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.net.URLDecoder;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The encoding that query strings and form bodies share. */
public final class Form {
    private Form() {}

    /**
     * A name without a value has the empty one.
     *
     * @throws IllegalArgumentException if an escape is malformed
     */
    public static SortedMap<String, String> parse(@Nullable String encoded) {
        SortedMap<String, String> values = new TreeMap<>();
        for (String pair : requireNonNullElse(encoded, "").split("&", -1)) {
            if (!pair.isEmpty()) {
                String[] halves = pair.split("=", 2);
                values.put(
                        URLDecoder.decode(halves[0], UTF_8),
                        halves.length == 2 ? URLDecoder.decode(halves[1], UTF_8) : "");
            }
        }
        return values;
    }
}
