/** Composes a machine's files, units and steps, and renders them as user data. It knows no client and no cloud. */
@NullMarked
package dev.slipway.bootstrap;

import org.jspecify.annotations.NullMarked;
