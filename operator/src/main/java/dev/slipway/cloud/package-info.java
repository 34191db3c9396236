/** What every cloud offers, and the one inventory and rate limiter per account and region. */
@NullMarked
package dev.slipway.cloud;

import org.jspecify.annotations.NullMarked;
