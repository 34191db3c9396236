/** Compute Engine's REST API, Google's token server and the guests' metadata server. */
@NullMarked
package dev.slipway.lab.gce;

import org.jspecify.annotations.NullMarked;
