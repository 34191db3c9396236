package dev.slipway.target;

/** A cluster that nodes join. */
public record Target(Discovery discovery, Nodes nodes, Admissions admissions, Workloads workloads) {}
