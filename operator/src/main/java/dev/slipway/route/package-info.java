/** How a command reaches machines: directly, or through an SSH jump host. */
@NullMarked
package dev.slipway.route;

import org.jspecify.annotations.NullMarked;
