/** Google Compute Engine, through Google's REST client. */
@NullMarked
package dev.slipway.cloud.gce;

import org.jspecify.annotations.NullMarked;
