/** Control planes. */
@NullMarked
package dev.slipway.cluster;

import org.jspecify.annotations.NullMarked;
