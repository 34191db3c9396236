package dev.slipway.bootstrap;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** The shipped scripts and units, without the blank and comment lines that would use up user data. */
final class Resources {
    private static final Map<String, String> CACHE = new ConcurrentHashMap<>();

    private Resources() {}

    static String text(String name) {
        return CACHE.computeIfAbsent(name, Resources::read);
    }

    static String strip(String text) {
        return text.lines()
                .filter(line -> line.startsWith("#!/")
                        || !(line.isBlank() || line.strip().startsWith("#")))
                .collect(Collectors.joining("\n", "", "\n"));
    }

    private static String read(String name) {
        try (InputStream in = requireNonNull(Resources.class.getResourceAsStream(name), name)) {
            return strip(new String(in.readAllBytes(), UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
