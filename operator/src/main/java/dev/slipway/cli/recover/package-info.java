/** {@code slipway recover}, which brings Slipway's objects back from a bucket, and with them a lost control plane. */
@NullMarked
package dev.slipway.cli.recover;

import org.jspecify.annotations.NullMarked;
