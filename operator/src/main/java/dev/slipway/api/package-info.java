/** The resource types, their names, and the values that every layer shares. The CRDs are generated from here. */
@NullMarked
package dev.slipway.api;

import org.jspecify.annotations.NullMarked;
