/** A small local cloud, for tests and for trying Slipway. Never shipped. */
@NullMarked
package dev.slipway.lab;

import org.jspecify.annotations.NullMarked;
