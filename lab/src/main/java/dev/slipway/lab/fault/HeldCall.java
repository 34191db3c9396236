package dev.slipway.lab.fault;

import java.util.List;

/** A call that waits to be released; {@code performed} tells whether it has taken effect. */
public record HeldCall(String action, List<String> machines, boolean performed) {}
