package dev.slipway.bootstrap;

/** A systemd unit's definition. Starting it is left to a step, so that every format starts it at the same point. */
record Unit(String name, String content) {
    static final String DIRECTORY = "/etc/systemd/system/";

    static Unit shipped(String name) {
        return new Unit(name, Resources.text("units/" + name));
    }

    static NodeFile dropIn(String unit, String name, String content) {
        return new NodeFile(DIRECTORY + unit + ".d/" + name, NodeFile.PUBLIC, content);
    }

    /** Makes one line of text one word of a command in a unit. */
    static String quote(String text) {
        return '"'
                + text.replace("\\", "\\\\")
                        .replace("\"", "\\\"")
                        .replace("%", "%%")
                        .replace("$", "$$")
                + '"';
    }

    NodeFile file() {
        return new NodeFile(DIRECTORY + name, NodeFile.PUBLIC, content);
    }
}
