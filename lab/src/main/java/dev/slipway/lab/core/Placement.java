package dev.slipway.lab.core;

/** Where an instance runs; {@code network} is the zone's number, from 1, which picks its address range. */
public record Placement(String cloud, String account, String region, String zone, int network) {}
