/** {@code slipway init}, which copies a provider's directory of {@code samples/}. */
@NullMarked
package dev.slipway.cli.init;

import org.jspecify.annotations.NullMarked;
