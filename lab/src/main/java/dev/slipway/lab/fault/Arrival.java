package dev.slipway.lab.fault;

/**
 * Who made a call, and when.
 *
 * @param at in RFC 3339
 * @param source the address that the call came from
 */
public record Arrival(String at, String source, String action) {}
