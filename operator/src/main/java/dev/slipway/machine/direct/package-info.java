/** The handoff from a laptop, which connects to each machine because nothing can connect to it. */
@NullMarked
package dev.slipway.machine.direct;

import org.jspecify.annotations.NullMarked;
