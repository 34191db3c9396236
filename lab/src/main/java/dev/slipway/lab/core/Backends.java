package dev.slipway.lab.core;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What makes the guests; a lab without real instances has no {@code real}. */
public record Backends(
        Function<Instance, Guest> simulated, @Nullable Function<Instance, Guest> real) {}
