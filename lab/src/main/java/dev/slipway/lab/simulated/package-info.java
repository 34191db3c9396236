/** Instances that run nothing, and do against the API server what a kubelet would, with a kubelet's credentials. */
@NullMarked
package dev.slipway.lab.simulated;

import org.jspecify.annotations.NullMarked;
