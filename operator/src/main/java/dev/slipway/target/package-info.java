/** The cluster that a node joins, kept apart from the one that the operator runs against. */
@NullMarked
package dev.slipway.target;

import org.jspecify.annotations.NullMarked;
