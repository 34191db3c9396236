package dev.slipway.cloud;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** The shell that a provider puts on its machines. */
public final class GuestScripts {
    private GuestScripts() {}

    /** Reads the resource of that name in the provider's package. */
    public static String of(Class<? extends CloudProvider> provider, String name) {
        try (InputStream script = requireNonNull(provider.getResourceAsStream(name))) {
            return new String(script.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
