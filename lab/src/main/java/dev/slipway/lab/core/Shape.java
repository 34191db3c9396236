package dev.slipway.lab.core;

/** An instance type. The architecture is Kubernetes' name for it: amd64 or arm64. */
public record Shape(String name, String architecture, int cpus, int memoryMiB, int gpus) {}
