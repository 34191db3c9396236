package dev.slipway.lab.fault;

/** A fault that is in force, and how often it has struck. */
public record FaultStatus(int id, Fault fault, int hits) {}
