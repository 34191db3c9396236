/** Azure's resource manager, sign-in service and instance metadata. */
@NullMarked
package dev.slipway.lab.azure;

import org.jspecify.annotations.NullMarked;
