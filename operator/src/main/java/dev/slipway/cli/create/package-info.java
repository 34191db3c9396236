/** {@code slipway create}, and the handover to a cluster's own operator, which {@code slipway recover} shares. */
@NullMarked
package dev.slipway.cli.create;

import org.jspecify.annotations.NullMarked;
