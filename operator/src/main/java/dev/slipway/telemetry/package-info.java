/** Metrics and health probes. */
@NullMarked
package dev.slipway.telemetry;

import org.jspecify.annotations.NullMarked;
