/** Instances that are containers, run by the launcher script. */
@NullMarked
package dev.slipway.lab.real;

import org.jspecify.annotations.NullMarked;
