/** Brings a machine what user data may not or cannot carry, through the API server that the operator runs against. */
@NullMarked
package dev.slipway.handoff;

import org.jspecify.annotations.NullMarked;
