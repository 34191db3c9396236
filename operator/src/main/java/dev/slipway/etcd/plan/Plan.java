package dev.slipway.etcd.plan;

/** A planner's answer. */
public sealed interface Plan permits Rest, Step {}
