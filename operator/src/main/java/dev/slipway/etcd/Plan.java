package dev.slipway.etcd;

/** A planner's answer. */
sealed interface Plan permits Rest, Step {}
