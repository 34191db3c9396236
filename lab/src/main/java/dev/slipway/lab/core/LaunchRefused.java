package dev.slipway.lab.core;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The cloud has no room for an instance, and made none. */
public final class LaunchRefused extends Exception {
    private static final long serialVersionUID = 1;

    public enum Shortage {
        CAPACITY,
        ADDRESSES
    }

    private final Shortage shortage;
    private final @Nullable String code;

    LaunchRefused(Shortage shortage, @Nullable String code) {
        super(shortage.name());
        this.shortage = shortage;
        this.code = code;
    }

    public Shortage shortage() {
        return shortage;
    }

    /** The error code that a fault asked for. */
    public Optional<String> code() {
        return Optional.ofNullable(code);
    }
}
