/** {@code slipway destroy}. */
@NullMarked
package dev.slipway.cli.destroy;

import org.jspecify.annotations.NullMarked;
