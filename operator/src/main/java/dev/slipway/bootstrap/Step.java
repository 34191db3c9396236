package dev.slipway.bootstrap;

/**
 * A named part of the boot script. Steps run by stage, and within a stage in the order they were composed.
 *
 * @param script bash that runs on every boot, in a subshell under {@code set -euo pipefail}. It must change nothing
 *     when its work is done, and put {@code $ROOT} before every path
 */
record Step(Stage stage, String name, String script) {
    enum Stage {
        FILES,
        HOST,
        INSTALL,
        RUNTIME,
        JOIN
    }

    static Step shipped(Stage stage, String name) {
        return new Step(stage, name, Resources.text("steps/" + name + ".sh"));
    }

    /** Makes any text one word of a script. */
    static String quote(String text) {
        return "'" + text.replace("'", "'\\''") + "'";
    }
}
