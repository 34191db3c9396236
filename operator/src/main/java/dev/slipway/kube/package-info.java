/** The narrow interfaces through which controllers use the Kubernetes API, and what stands behind them in production. */
@NullMarked
package dev.slipway.kube;

import org.jspecify.annotations.NullMarked;
