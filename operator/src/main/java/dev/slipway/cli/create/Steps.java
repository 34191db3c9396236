package dev.slipway.cli.create;

import java.io.PrintWriter;

/** Prints the numbered steps of a long command. */
public final class Steps {
    private final PrintWriter out;
    private final int total;

    public Steps(PrintWriter out, int total) {
        this.out = out;
        this.total = total;
    }

    /** A command that carries on skips what it has done, so each step has a fixed number. */
    public void begin(int number, String title) {
        out.println("[" + number + "/" + total + "] " + title);
    }
}
