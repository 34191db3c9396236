package dev.slipway.bootstrap;

import static java.nio.charset.StandardCharsets.UTF_8;

/** A file to write, byte for byte, owned by root. It replaces any file that is there. */
final class NodeFile {
    static final int PUBLIC = 0644;
    static final int PRIVATE = 0600;
    static final int PROGRAM = 0755;

    private final String path;
    private final int mode;
    private final byte[] content;

    NodeFile(String path, int mode, byte[] content) {
        this.path = path;
        this.mode = mode;
        this.content = content.clone();
    }

    NodeFile(String path, int mode, String text) {
        this(path, mode, text.getBytes(UTF_8));
    }

    String path() {
        return path;
    }

    int mode() {
        return mode;
    }

    String octalMode() {
        return String.format("%04o", mode);
    }

    byte[] content() {
        return content.clone();
    }
}
