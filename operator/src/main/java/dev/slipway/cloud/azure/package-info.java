/** Azure virtual machines. */
@NullMarked
package dev.slipway.cloud.azure;

import org.jspecify.annotations.NullMarked;
