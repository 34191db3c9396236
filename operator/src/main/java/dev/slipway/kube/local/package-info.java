/** Kubernetes objects in a directory, for running the controllers without an API server. */
@NullMarked
package dev.slipway.kube.local;

import org.jspecify.annotations.NullMarked;
