package dev.slipway.cli.manifest;

import static java.util.Objects.requireNonNull;

/** Text that gives no object. */
final class UnreadableException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final int line;

    UnreadableException(int line, String cure) {
        super(cure);
        this.line = line;
    }

    Finding in(String file) {
        return Finding.error(file, line, requireNonNull(getMessage()));
    }
}
