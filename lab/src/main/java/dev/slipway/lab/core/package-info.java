/** Instances and their lives, shared by every cloud's face. */
@NullMarked
package dev.slipway.lab.core;

import org.jspecify.annotations.NullMarked;
