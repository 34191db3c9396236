package dev.slipway.lab.fault;

/** The size of a token bucket and how fast it refills. */
public record RateLimit(double burst, double perSecond) {}
