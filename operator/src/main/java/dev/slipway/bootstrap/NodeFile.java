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
    private final boolean secret;

    NodeFile(String path, int mode, byte[] content) {
        this(path, mode, content, false);
    }

    private NodeFile(String path, int mode, byte[] content, boolean secret) {
        this.secret = secret;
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

    /** The same file, kept out of user data. */
    NodeFile asSecret() {
        return new NodeFile(path, mode, content, true);
    }

    boolean isSecret() {
        return secret;
    }

    /** Lines of ASCII, which every YAML parser reads alike. Without a line break, a bare word might not be a string. */
    boolean isPlainText() {
        boolean hasLines = false;
        for (byte b : content) {
            hasLines |= b == '\n';
            if ((b < ' ' || b > '~') && b != '\n') {
                return false;
            }
        }
        return hasLines;
    }
}
