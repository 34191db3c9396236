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
        /** What must be in place before anything is fetched. */
        PREPARE,
        HOST,
        INSTALL,
        RUNTIME,
        /** The class's own units and script. */
        SERVICES,
        JOIN,
        JOINED
    }

    static Step shipped(Stage stage, String name) {
        return new Step(stage, name, Resources.text("steps/" + name + ".sh"));
    }

    /** The same step, skipped on every run after the one in which it succeeded. */
    Step once() {
        String stamp = "\"$STATE/" + name + ".done\"";
        return new Step(
                stage, name, "[[ ! -e " + stamp + " ]] || return 0\n" + script.stripTrailing() + "\n: >" + stamp);
    }

    Step named(String other) {
        return new Step(stage, other, script);
    }

    /** Makes any text one word of a script. */
    static String quote(String text) {
        return "'" + text.replace("'", "'\\''") + "'";
    }
}
