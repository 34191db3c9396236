/** Keeps a pool of worker Machines at its size, current and healthy. */
@NullMarked
package dev.slipway.machineset;

import org.jspecify.annotations.NullMarked;
