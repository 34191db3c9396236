/** Finds all that Slipway knows about a namespace or a cluster, so that it can be moved or backed up. */
@NullMarked
package dev.slipway.cluster.objects;

import org.jspecify.annotations.NullMarked;
