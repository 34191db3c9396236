package dev.slipway.lab.core;

/** A state, and the time in RFC 3339 at which the instance entered it. */
public record Transition(State state, String at) {}
