/**
 * One instance's life. {@link dev.slipway.machine.Observer} gathers a snapshot, a planner picks one
 * {@link dev.slipway.machine.Step}, {@link dev.slipway.machine.Actor} takes it, and the controller observes again.
 */
@NullMarked
package dev.slipway.machine;

import org.jspecify.annotations.NullMarked;
