package dev.slipway.cli.manifest;

/**
 * One thing to tell the author of a file.
 *
 * @param line 0 when it is about the whole file
 */
public record Finding(String file, int line, boolean isError, String message) {
    static Finding error(String file, int line, String message) {
        return new Finding(file, line, true, message);
    }

    static Finding warning(String file, int line, String message) {
        return new Finding(file, line, false, message);
    }

    /** The form that editors and CI systems link to. A name in it cannot break the line or steer a terminal. */
    @Override
    public String toString() {
        return (file + (line > 0 ? ":" + line : "") + (isError ? ": error: " : ": warning: ") + message)
                .replaceAll("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]", "?");
    }
}
