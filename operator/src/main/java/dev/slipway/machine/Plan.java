package dev.slipway.machine;

/** A planner's answer: one step to take, or a state to rest in. */
sealed interface Plan permits Step, Rest {}
