package dev.slipway.cli.manifest;

/** Hears of what kubectl accepts, but in a way that loses something. */
interface Warnings {
    void add(int line, String message);
}
